"""An examiner's whole job in a real browser, against `pictomark serve` as it first starts."""

import re
from functools import partial
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from benchmarks.servers import eventually
from pictomark.accounts.people import people_of
from pictomark.exams.exam import Exam
from tests.console.test_calibrating import honest_answers, label
from tests.console.visitors import PASSWORD, Visitor
from tests.queueing import DOUBTFUL, OFF_TOPIC, entry
from tests.serving import working
from tests.support import CAT, COFFEE, pictomark, write_csv

MARKUP = "<img src=x onerror=alert(1)>\"'><script>alert(2)<"


class Examiner:
    """One who has only a keyboard, and checks each page that they come to."""

    def __init__(self, page):
        self.page, self.troubles = page, []
        page.on("dialog", lambda dialog: self.troubles.append(dialog.message))
        page.on("pageerror", lambda error: self.troubles.append(str(error)))
        page.on(
            "console", lambda said: "Content Security" in said.text and self.troubles.append(said)
        )

    def press(self, key):
        with self.page.expect_navigation():
            self.page.keyboard.press(key)

    def fills_in(self, *fields):
        """From the one that has the focus."""
        for text in fields:
            self.page.keyboard.insert_text(text)
            self.page.keyboard.press("Tab")

    def use(self, name, role="button"):
        self.tab_to(self.page.get_by_role(role, name=name).first)
        self.press("Enter")

    def tab_to(self, control):
        element = control.element_handle()
        for _ in range(60):
            if element.evaluate("it => it === document.activeElement"):
                return
            self.page.keyboard.press("Tab")
        pytest.fail(f"The Tab key doesn't reach {control}.")

    def sees(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible(timeout=120_000)

    def checks(self):
        page = self.page
        found = Axe().run(page).response["violations"]
        assert [(each["id"], each["nodes"][0]["html"]) for each in found] == []
        assert page.locator("img[src=x], body script").count() == 0
        page.set_viewport_size({"width": 320, "height": 640})
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        page.set_viewport_size({"width": 1280, "height": 800})
        assert not self.troubles


def test_from_upload_through_review_and_calibration_to_an_approved_run(
    embedded_desk, start_service, page, tmp_path, monkeypatch
):
    desk, examiner = embedded_desk, Examiner(page)
    monkeypatch.setenv("PICTOMARK_SECOND_READER", "false")
    monkeypatch.setenv("PICTOMARK_MAX_CHANGED", "0")
    server = start_service("serve", "--no-worker", "--port", 0, ready="/welcome/")
    page.goto(eventually(lambda: re.search(r"(http\S+/welcome/\S+)\n", server.output()))[1])
    examiner.checks()
    examiner.fills_in("Examiner A", PASSWORD, PASSWORD)
    examiner.press("Enter")
    page.get_by_label("New exam's name").fill("x")
    examiner.press("Enter")

    with page.expect_navigation():
        named = (CAT, "cat.jpg"), (COFFEE, f"{MARKUP}.jpg")
        page.get_by_label("Drop pictures here").set_input_files(
            [{"name": name, "mimeType": "", "buffer": file.read_bytes()} for file, name in named]
        )
    examiner.use("cat No question", "link")
    examiner.tab_to(page.locator("[name=question]"))
    examiner.fills_in(f"{MARKUP} What do you see?", "", "", "A striped cat stares at us.")
    examiner.checks()
    examiner.use("Save")
    examiner.checks()
    texts = [("cat", DOUBTFUL), ("cat", f"{MARKUP} {OFF_TOPIC}")]
    texts += [(each.response.prompt_id, each.response.text) for each in honest_answers()[:78]]
    rows = [(f"{MARKUP}{at}", *each) for at, each in enumerate(texts)]
    file = write_csv(tmp_path / f"{MARKUP}.csv", rows, ("Response ID", "Prompt ID", MARKUP))
    with page.expect_navigation():
        page.get_by_label("Drop a response file").set_input_files(file)
    examiner.sees(f"{MARKUP}.csv")
    page.get_by_label("The response").select_option(label=MARKUP)
    page.get_by_label("The picture for cup").select_option(index=2)
    examiner.sees("Import 80 responses")
    examiner.checks()
    examiner.use("Import")
    examiner.sees("80 to go")
    desk.loop.work()
    examiner.sees("Relevance")  # Without a reload.
    examiner.checks()

    examiner.use("Review", "link")
    examiner.checks()
    examiner.press("j")
    examiner.sees("Perhaps: cat")
    examiner.checks()
    page.keyboard.type("m4\nnIt is no 1 dog.\n")
    examiner.press("1")
    assert page.locator(".answer").inner_text() == f"{MARKUP} {OFF_TOPIC}"
    examiner.press("c")
    examiner.press("u")
    examiner.sees("That is undone.")
    examiner.press("2")
    first, second, *_ = desk.records().values()
    assert (first["mark"], first["override"]["reason"]) == (4, "It is no 1 dog.")
    assert (second["decision"], second["override"]["examiner"]) == ("off_topic", "Examiner A")

    examiner.use("Try a prompt", "link")
    page.keyboard.type(DOUBTFUL)
    examiner.sees("No worker is running")
    with working(desk):
        examiner.sees("Perhaps: cat")
    examiner.checks()

    examiner.use("Calibrate", "link")
    examiner.use("Draw the sample")
    examiner.use("labelling", "link")
    examiner.checks()
    examiner.press("1")
    examiner.sees("3 of 80 labelled")
    label(desk, people_of(desk.database, "default")[0])
    vague = "A pet.", "It is warm.", "A dog is here.", "Some fur.", "I see eyes.", "A tiger."
    desk.score([entry(text, text) for text in vague], pictures={})
    examiner.press("l")
    examiner.use("Fit a calibration")
    examiner.sees("No worker is running")
    examiner.checks()
    desk.loop.work()
    examiner.sees("At most 4% false flags")
    examiner.tab_to(page.get_by_role("slider"))
    page.keyboard.press("ArrowRight")
    examiner.sees("At most 5% false flags")
    examiner.checks()
    examiner.use("Read the report", "link")
    examiner.sees("What to expect")
    examiner.checks()
    page.go_back()
    before = desk.decisions()
    examiner.use("Activate at 5%")
    examiner.sees("left to score again")
    desk.loop.work()
    examiner.sees("Waits for approval")
    examiner.checks()
    assert desk.decisions() == before
    examiner.use("Approve")
    examiner.sees("Approved by Examiner A")
    assert desk.decisions() != before
    version = Exam.named(desk.database, "default", "x").current_calibration()
    assert {each["versions"]["calibration"] for each in desk.records().values()} == {version}

    console = page.url.partition("/exams/")[0]
    examiner.tab_to(page.get_by_text("Roll back", exact=True))
    page.keyboard.press("Enter")
    examiner.use("Roll this run back")
    assert desk.decisions() == before
    page.goto(f"{console}/exams/1/history/2")
    assert len(page.locator(".events li").all()) == 8
    examiner.checks()
    page.emulate_media(media="print")
    expect(page.get_by_role("banner")).to_be_hidden()
    page.emulate_media(media="screen")
    for path in "", "people", "account", "exams/1?prompt=2", "exams/1/runs", "exams/1/export":
        page.goto(f"{console}/{path}")
        examiner.checks()
    examiner.use("Sign out")
    examiner.checks()
    page.goto(
        pictomark(
            "people", "reset", "examiner a", "--port", re.findall(r":(\d+)", console)[0]
        ).stdout
    )
    examiner.sees("Choose a password")

    assert "torch" not in Path(f"/proc/{server.process.pid}/maps").read_text()
    assert not any(word in server.output() for word in ("dog", "summer", '"error"'))


def test_a_double_click_or_key_press_decides_one_response(embedded_site, page):
    desk, cookies = embedded_site.desk, Visitor.signed_in(embedded_site).cookies
    desk.score([entry(f"r{number}", OFF_TOPIC) for number in range(5)])
    url = f"{embedded_site.url}/console/exams/1/review/next"
    page.context.add_cookies(
        [{"name": n, "value": v, "url": embedded_site.url} for n, v in cookies.items()]
    )
    page.clock.set_fixed_time(1_000)
    page.goto(url)
    box = page.get_by_role("button", name="On topic").bounding_box()
    click, key = (
        partial(page.mouse.click, box["x"] + 9, box["y"] + 9),
        partial(page.keyboard.press, "1"),
    )
    for done, press in enumerate([click, click, key, key], 1):
        page.clock.set_fixed_time(1_000 + done)
        with page.expect_navigation():
            press()
        page.clock.set_fixed_time(1_000 + done + 0.45)
        press()
        assert page.locator("body[aria-busy]").count() == 0
        assert list(desk.decisions().values()).count("on_topic") == done
