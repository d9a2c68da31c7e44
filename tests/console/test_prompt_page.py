"""Editing a prompt, and trying several, in Chromium."""

import pytest
from playwright.sync_api import expect

from pictomark.exams.prompt_settings import settings_of
from pictomark.formats.prompt_settings import grid
from pictomark.scoring.prompts import KeyPoint
from tests.console.test_in_chromium import Examiner
from tests.console.visitors import Visitor
from tests.queueing import ON_TOPIC
from tests.support import CAT, COFFEE


@pytest.fixture
def console(embedded_site, page):
    site = embedded_site
    site.desk.submit([])
    cookies = Visitor.signed_in(site).cookies.items()
    page.context.add_cookies([{"name": k, "value": v, "url": site.url} for k, v in cookies])
    with site.scoring():
        yield f"{site.url}/console/exams/1"


def test_an_examiner_corrects_a_prompt_and_hands_it_back(console, embedded_site, page):
    examiner = Examiner(page)

    def saved():
        with page.expect_navigation():
            page.get_by_role("button", name="Save, and stay here").click()
        return settings_of(embedded_site.desk.exam)["cat"]

    page.goto(f"{console}/prompts/1")
    examiner.sees("it finds 1 picture")
    assert saved().version == ""
    page.get_by_label("Task").select_option("story")
    page.locator("[name=columns]").fill("3")
    expect(page.locator("#split rect")).to_have_count(3)
    while page.locator("[data-remove]").count():
        page.locator("[data-remove]").first.click()
    page.get_by_role("button", name="Add a key point").click()
    examiner.fills_in("<b>eyes", "stare; gaze", "0")
    assert saved().version == ""
    examiner.sees("weight should be a number above 0")
    page.get_by_label("Weight").first.fill("2,5")
    settings = saved()
    assert (settings.task, settings.panels) == ("story", grid(1, 3))
    assert settings.key_points == (KeyPoint(name="<b>eyes", also=("stare", "gaze"), weight=2.5),)
    assert saved().version == settings.version
    examiner.checks()

    page.locator("#split circle").last.hover()
    frame = page.locator("#split").bounding_box()
    page.mouse.down()
    page.mouse.move(frame["x"] + 2 * frame["width"], frame["y"] + frame["height"] / 2)
    page.mouse.up()
    assert saved().panels[2] == pytest.approx((0.667, 0, 1, 0.5), abs=0.02)

    page.get_by_label("Task").select_option("")
    page.get_by_label("Let Pictomark find them").check()
    page.get_by_label("go back to the proposed").check()
    assert saved().version == ""


def test_several_pictures_are_shown_in_order_and_trying_keeps_the_text(console, page):
    examiner, named = Examiner(page), ((CAT, "10.jpg"), (COFFEE, "9.jpg"))
    page.goto(f"{console}/set-up")
    page.get_by_text("Add one prompt with several pictures").click()
    page.get_by_label("The prompt's name").fill("both")
    page.get_by_label("Its pictures").set_input_files(
        [{"name": name, "mimeType": "", "buffer": file.read_bytes()} for file, name in named]
    )
    page.get_by_role("button", name="Add the prompt").click()
    examiner.sees("with 2 pictures")

    def shown():
        return [
            page.request.get(each.evaluate("it => it.src")).body()
            for each in page.locator(".picture").all()
        ]

    page.goto(f"{console}/try")
    page.keyboard.insert_text(ON_TOPIC)
    expect(page.locator("#result .decision")).to_have_text("On topic")
    [cat] = shown()
    page.get_by_role("combobox").select_option(label="cup")
    expect(page.locator("#result .decision")).to_have_text("Off topic")
    expect(page.get_by_alt_text("The picture for cup")).to_be_visible()
    [cup] = shown()
    page.get_by_role("combobox").select_option(label="both")
    expect(page.locator(".picture")).to_have_count(2)
    assert shown() == [cup, cat]
    expect(page.get_by_label("Your response")).to_have_value(ON_TOPIC)
    examiner.checks()
