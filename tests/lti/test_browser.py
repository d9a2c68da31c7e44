"""Whole launches in Chromium, inside another site's frame, with third-party cookies blocked."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from pictomark.calibration.decisions import Decision
from pictomark.encoders.pictures import Picture
from pictomark.exams.prompts import put_prompt
from pictomark.server.renditions import rendition
from tests.clips import clip, greys
from tests.queueing import DOUBTFUL, ON_TOPIC, PICTURES

# In place of Playwright's list, which turns off the partitioned storage that Chromium gives frames.
BROWSER_ARGUMENTS = ["--disable-features=Translate"]
NO_TAB_STORAGE = "Object.defineProperty(window, 'sessionStorage', {get() { throw Error() }});"
NO_FRAME_COOKIES = "Object.defineProperty(document, 'cookie', {get: () => '', set() {}});"


def launched(page, course, *arguments, **options):
    page.goto(course.lms.course_address(*arguments, **options))
    return page.frame_locator("iframe")


def submit(tool):
    tool.get_by_role("button", name="Submit my answer").click()


def submit_offline_and_go_back(page, tool):
    page.context.set_offline(True)
    submit(tool)
    tool.get_by_label("Your answer").wait_for(state="detached")
    page.context.set_offline(False)
    page.evaluate("history.back()")


def require_accessible(page):
    report = Axe().run(page.frame("tool"))
    assert not report.violations_count, report.generate_report()


def losing_cookies(page):
    """On the way to the platform, as if the browser had never taken them."""

    def lose(route):
        page.context.clear_cookies()
        route.continue_()

    page.route("**/auth?*", lose)


def test_from_choosing_a_prompt_to_an_examiners_mark(course, page):
    lms, name = course.lms, "cat; $1 = <b>"
    question = "What can you see in the photo?"
    put_prompt(course.desk.exam, name, PICTURES["cat"], question, 5, author="a test")
    tool = launched(page, course, "teacher", "choose")
    choice = tool.get_by_role("button", name=f"Choose {name}")
    choice.wait_for()
    require_accessible(page)
    choice.click()
    tool.get_by_text("The activity is saved.").wait_for()
    assert lms.links[0]["lineItem"] == {"scoreMaximum": 5}

    tool = launched(page, course, "7")
    tool.get_by_label("Your answer").fill(DOUBTFUL)
    frame = page.frame("tool")
    assert "plain" not in frame.evaluate(
        "document.cookie = 'plain=1; SameSite=None; Secure'; document.cookie"
    )
    frame.wait_for_function("() => document.images[0].naturalWidth")
    expect(tool.locator("main")).to_contain_text(question)
    expect(tool.locator("#count")).to_have_text("7 words")
    require_accessible(page)
    tool.get_by_role("button").dblclick()
    tool.get_by_text("Your answer is submitted.").wait_for()
    require_accessible(page)

    course.settle()
    course.rescore(review_below=0.1)
    course.override(Decision.ON_TOPIC, 4)
    assert lms.marks("7") == ["PendingManual", 1, 4]
    assert [record["prompt_id"] for record in course.desk.records().values()] == [name]


def test_a_draft_outlasts_a_reload_a_lost_connection_and_the_back_button(course, page):
    page.on("dialog", lambda leaving: leaving.accept())
    tool = launched(page, course, "7")
    box = tool.get_by_label("Your answer")
    box.fill(ON_TOPIC)
    launched(page, course, "8")
    expect(tool.locator("#count")).to_have_text("0 words")
    launched(page, course, "7")
    expect(box).to_have_value(ON_TOPIC)
    submit_offline_and_go_back(page, tool)
    expect(box).to_have_value(ON_TOPIC)
    submit(tool)
    tool.get_by_text("Your answer is submitted.").wait_for()
    page.evaluate("history.back()")
    box.fill(DOUBTFUL)
    submit(tool)
    expect(tool.locator("blockquote")).to_have_text([ON_TOPIC, DOUBTFUL])
    require_accessible(page)


def test_a_learner_needs_no_javascript_even_to_get_a_text_back(course, browser):
    with browser.new_context(java_script_enabled=False) as context:
        # In a window, since Playwright is late to turn scripts off in another site's frame.
        tool = page = context.new_page()
        page.goto(course.lms.login_address("7", "link-1"))
        tool.get_by_role("link", name="Continue").click()
        tool.get_by_role("button", name="Go on").click()  # The platform's own form.
        tool.get_by_label("Your answer").fill(ON_TOPIC)
        submit_offline_and_go_back(page, tool)
        expect(tool.get_by_label("Your answer")).to_have_value(ON_TOPIC)
        submit(tool)
        tool.get_by_text("Your answer is submitted.").wait_for()


@pytest.mark.parametrize("keeper", ["tab", "platform"])
def test_a_launch_needs_no_cookie(course, page, keeper):
    page.add_init_script(NO_FRAME_COOKIES + NO_TAB_STORAGE * (keeper == "platform"))
    losing_cookies(page)
    tool = launched(page, course, "7", **({"storage": 1} if keeper == "platform" else {}))
    tool.get_by_label("Your answer").fill(ON_TOPIC)
    assert page.context.cookies() == []
    submit(tool)
    tool.get_by_text("Your answer is submitted.").wait_for()


def test_a_frame_that_can_keep_nothing_offers_a_window_where_a_clip_plays(course, page, tmp_path):
    old_clip = Picture.read(clip(tmp_path / "a.avi", greys(range(0, 240, 60))))
    put_prompt(course.desk.exam, "clip", old_clip, author="a test")
    course.lms.custom["pictomark_prompt"] = "clip"
    page.add_init_script(NO_FRAME_COOKIES + NO_TAB_STORAGE)
    with page.expect_popup() as opened:
        launched(page, course, "7").get_by_role("button", name="new window").click()
    video = opened.value.locator("video")
    assert video.evaluate("video => { video.muted = true; return video.play().then(() => true) }")


def test_several_pictures_are_shown_in_order_above_the_answer(course, page):
    both = Picture.of([PICTURES["cup"], PICTURES["cat"]])
    put_prompt(course.desk.exam, "both", both, author="a test")
    course.lms.custom["pictomark_prompt"] = "both"
    tool = launched(page, course, "7")
    answer = tool.get_by_label("Your answer").bounding_box()
    for number, part in enumerate(both.parts(), 1):
        shown = tool.get_by_alt_text(f"Picture {number} of 2")
        sent = page.request.get(shown.evaluate("it => it.src")).body()
        assert sent == rendition(part, small=False).content
        assert shown.bounding_box()["y"] < answer["y"]
    require_accessible(page)
