"""Whole launches in Chromium, inside another site's frame, with third-party cookies blocked."""

import json
from base64 import b64decode

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from benchmarks.servers import eventually
from pictomark.calibration.decisions import Decision
from pictomark.encoders.pictures import Picture
from pictomark.exams.prompts import put_prompt
from pictomark.server.renditions import rendition
from tests.clips import clip, greys
from tests.queueing import DOUBTFUL, OFF_TOPIC, ON_TOPIC, PICTURES

# In place of Playwright's list, which turns off the partitioned storage that Chromium gives frames.
BROWSER_ARGUMENTS = ["--disable-features=Translate"]
NO_TAB_STORAGE = "Object.defineProperty(window, 'sessionStorage', {get() { throw Error() }});"
NO_FRAME_COOKIES = "Object.defineProperty(document, 'cookie', {get: () => '', set() {}});"


# An assertion may wait for a whole launch, and doesn't use the time-out of its page.
expect.set_options(timeout=60_000)


def launched(page, course, *arguments, **options):
    page.goto(course.lms.course_address(*arguments, **options))
    return page.frame_locator("iframe")


def submit(tool):
    tool.get_by_role("button", name="Submit my response").click()


def submit_offline_and_go_back(page, tool):
    page.context.set_offline(True)
    submit(tool)
    tool.get_by_label("Your response").wait_for(state="detached")
    page.context.set_offline(False)
    # `go_back` waits for the top page, which may stay. A script's reply can be lost as it leaves.
    browser = page.context.new_cdp_session(page)
    history = browser.send("Page.getNavigationHistory")
    before = history["entries"][history["currentIndex"] - 1]
    browser.send("Page.navigateToHistoryEntry", {"entryId": before["id"]})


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
    tool.get_by_label("Your response").fill(DOUBTFUL)
    frame = page.frame("tool")
    assert "plain" not in frame.evaluate(
        "document.cookie = 'plain=1; SameSite=None; Secure'; document.cookie"
    )
    frame.wait_for_function("() => document.images[0].naturalWidth")
    expect(tool.locator("main")).to_contain_text(question)
    expect(tool.locator("#count")).to_have_text("7 words")
    require_accessible(page)
    tool.get_by_role("button").dblclick()
    tool.get_by_text("Your response is submitted.").wait_for()
    require_accessible(page)

    course.settle()
    course.rescore(review_below=0.1)
    [rescored] = course.desk.records().values()
    course.override(Decision.ON_TOPIC, 4)
    assert lms.marks("7") == ["PendingManual", rescored["mark"], 4]
    assert [record["prompt_id"] for record in course.desk.records().values()] == [name]


def in_a_window(context, course, user="7"):
    window = context.new_page()
    window.on("dialog", lambda leaving: leaving.accept())
    window.goto(course.lms.login_address(user, "link-1"))
    expect(window.locator("#count")).to_contain_text("word")
    return window, window.get_by_label("Your response")


def write(window, text):
    """And wait until the draft is saved."""
    before = window.evaluate("JSON.stringify(localStorage)")
    window.get_by_label("Your response").fill(text)
    window.wait_for_function("before => JSON.stringify(localStorage) !== before", arg=before)


def test_a_draft_in_a_frame_outlasts_its_tab_and_only_its_writer_can_read_it(course, page):
    launched(page, course, "7").locator("#count").get_by_text("0 words").wait_for()
    write(page.frame("tool"), ON_TOPIC)
    other = page.context.new_page()
    page.close()
    expect(launched(other, course, "8").locator("#count")).to_have_text("0 words")
    kept = other.frame("tool").evaluate("Object.values(localStorage)")
    [sealed] = [json.loads(each) for each in kept if each.startswith("{")]
    assert b"green eyes" not in json.dumps(sealed).encode() + b64decode(sealed["data"])
    put_prompt(course.desk.exam, "cat", PICTURES["cup"], author="a test", replace=True)
    tool = launched(other, course, "7")
    expect(tool.get_by_label("Your response")).to_have_value(ON_TOPIC)
    expect(tool.get_by_text("The picture has changed")).to_be_visible()


def test_in_a_window_a_reload_brings_the_newest_text_back_and_submits_nothing(course, page):
    window, box = in_a_window(page.context, course)
    write(window, DOUBTFUL)
    window.reload()
    expect(box).to_have_value(DOUBTFUL)
    held = []
    window.route("**/submit", lambda route: held.append(route))
    submit(window)
    expect(window.get_by_role("status")).to_contain_text("Sending your response")
    # Playwright calls a route's handler only during one of its own calls.
    eventually(lambda: window.title() and held)[0].abort()
    expect(window.get_by_role("alert")).to_contain_text("Not submitted yet")
    window.unroute("**/submit")
    write(window, ON_TOPIC)
    window.reload()
    expect(box).to_have_value(ON_TOPIC)
    assert course.desk.exam.waiting() == 0
    submit(window)
    window.get_by_text("Your response is submitted.").wait_for()
    window.reload()
    expect(window.locator("blockquote")).to_have_text([ON_TOPIC])
    window.wait_for_function("() => !Object.keys(localStorage).join().includes('draft')")


def test_another_tabs_text_is_shown_after_the_first_is_submitted(course, page):
    reloaded, submitted, first = (in_a_window(page.context, course)[0] for _ in range(3))
    for window, text in (reloaded, DOUBTFUL), (submitted, OFF_TOPIC), (first, ON_TOPIC):
        write(window, text)
    submit(first)
    first.get_by_text("Your response is submitted.").wait_for()
    reloaded.reload()
    expect(reloaded.locator("blockquote:visible")).to_have_text([ON_TOPIC, DOUBTFUL])
    reloaded.get_by_role("button", name="Delete this draft").click()
    submit(submitted)
    expect(submitted.locator("blockquote")).to_have_text([ON_TOPIC, OFF_TOPIC])
    assert not Axe().run(submitted).violations_count


def test_the_next_person_gets_nothing_from_back_or_from_reloading(course, page):
    left_open, went_away = (in_a_window(page.context, course)[0] for _ in range(2))
    write(left_open, ON_TOPIC)
    went_away.goto(f"{course.lms.url}/certs")
    went_away.go_back()
    went_away.reload()
    in_a_window(page.context, course, "8")
    # Storage reaches another tab's process a moment later.
    left_open.wait_for_function("() => localStorage.pictomarkUser !== history.state.user")
    left_open.reload()
    for window in went_away, left_open:
        expect(window.get_by_text("Open the activity again from your course")).to_be_visible()


def test_a_learner_needs_no_javascript_even_to_get_a_text_back(course, browser):
    with browser.new_context(java_script_enabled=False) as context:
        context.set_default_timeout(60_000)
        # In a window, since Playwright is late to turn scripts off in another site's frame.
        tool = page = context.new_page()
        page.goto(course.lms.login_address("7", "link-1"))
        tool.get_by_role("link", name="Continue").click()
        tool.get_by_role("button", name="Go on").click()  # The platform's own form.
        tool.get_by_label("Your response").fill(ON_TOPIC)
        submit_offline_and_go_back(page, tool)
        expect(tool.get_by_label("Your response")).to_have_value(ON_TOPIC)
        submit(tool)
        tool.get_by_text("Your response is submitted.").wait_for()


@pytest.mark.parametrize("keeper", ["tab", "platform"])
def test_a_launch_needs_no_cookie(course, page, keeper):
    page.add_init_script(NO_FRAME_COOKIES + NO_TAB_STORAGE * (keeper == "platform"))
    losing_cookies(page)
    tool = launched(page, course, "7", **({"storage": 1} if keeper == "platform" else {}))
    tool.get_by_label("Your response").fill(ON_TOPIC)
    assert page.context.cookies() == []
    submit(tool)
    tool.get_by_text("Your response is submitted.").wait_for()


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
    answer = tool.get_by_label("Your response").bounding_box()
    for number, part in enumerate(both.parts(), 1):
        shown = tool.get_by_alt_text(f"Picture {number} of 2")
        sent = page.request.get(shown.evaluate("it => it.src")).body()
        assert sent == rendition(part, small=False).content
        assert shown.bounding_box()["y"] < answer["y"]
    require_accessible(page)
