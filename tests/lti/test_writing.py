"""The learner's text, and the picture that it is about."""

import io

import av
import numpy as np
import pytest
from PIL import Image
from sqlalchemy import select

from pictomark.calibration.decisions import Decision
from pictomark.db.schema import metadata
from pictomark.encoders.pictures import Picture
from pictomark.exams.erasure import belonging_to, erase_exam, erase_prompt, erase_responses
from pictomark.exams.outcomes import outcomes
from pictomark.exams.prompts import prompt_named, put_prompt
from pictomark.exams.stats.overview import stale_in
from pictomark.scoring.prompts import PromptSettings
from pictomark.scoring.results import MAX_TEXT_LENGTH
from pictomark.server.lti.writing import Writing
from pictomark.server.renditions import rendition
from tests.clips import clip, greys, levels_of
from tests.console.visitors import Visitor
from tests.queueing import OFF_TOPIC, ON_TOPIC, PICTURES, entry

AWKWARD = "\n A </textarea><script>cat</script> & 猫."


def test_the_first_answer_stands_and_only_its_writer_sees_it(course):
    page = course.open()
    assert [course.submit(page, ON_TOPIC).status for _ in range(2)] == [200, 200]
    second = course.submit(page, OFF_TOPIC)
    assert (second.status, ON_TOPIC in second.text, OFF_TOPIC in second.text) == (409, True, True)
    again = course.open()
    assert (ON_TOPIC in again.text, again.html.textarea) == (True, None)
    for other in course.open("8"), course.open(hint="link-2"):
        assert (ON_TOPIC in other.text, other.typed) == (False, "")
    course.settle()
    [(stored, _)] = outcomes(course.desk.exam)
    assert (stored.response.text, stored.candidate) == (ON_TOPIC, "7@localhost")
    assert stored.columns == {"course": "English B1", "activity": "Week 3: describe a <photo>"}
    assert course.lms.marks("7") == [5]


def test_a_text_that_cant_be_taken_is_handed_back_as_typed(course, monkeypatch):
    page = course.open()
    for text in " \n", "猫" * (MAX_TEXT_LENGTH + 1):
        refused = course.submit(page, text)
        assert (refused.status, refused.typed, refused.fields) == (422, text, page.fields)
    monkeypatch.setattr(Writing, "SECONDS", -1)
    late = course.submit(course.open(), AWKWARD)
    assert (late.status, late.typed, "expired" in late.text) == (403, AWKWARD, True)
    erase_exam(course.desk.exam)
    assert course.submit(page, AWKWARD).typed == AWKWARD


def test_an_answer_is_judged_by_the_prompt_that_its_writer_saw(course_on_each_database):
    course, desk = course_on_each_database, course_on_each_database.desk
    about_cup = "A cup of coffee is on a saucer with a spoon."
    course.answer(ON_TOPIC, "before")
    writing = course.open("during")
    put_prompt(
        desk.exam, "cat", None, author="A", settings=PromptSettings(model_answers=[ON_TOPIC])
    )
    desk.rescore()
    its_own = PromptSettings(model_answers=[about_cup])
    put_prompt(
        desk.exam, "cat", PICTURES["cup"], "Why?", 99, author="A", replace=True, settings=its_own
    )
    course.submit(writing, ON_TOPIC)
    put_prompt(desk.exam, "cat", None, author="A")
    course.submit(course.open("after"), about_cup)
    desk.submit([entry("by the API", about_cup)], pictures={})  # In the same batch.
    course.settle()
    assert (stale_in(desk.exam), desk.rescore()) == (0, None)
    desk.activate(word_threshold=0.99)
    assert stale_in(desk.exam) == desk.rescore().report.rescored == 4
    cat, cup = (PICTURES[name].digest[:12] for name in ("cat", "cup"))
    assert [
        (result.decision, result.versions.picture, stored.response.question)
        for stored, result in outcomes(desk.exam)
    ] == [(Decision.ON_TOPIC, picture, "") for picture in (cat, cat, cup, cup)]
    review = Visitor.signed_in(course.site).get(f"/exams/{desk.exam.id}/review/2")
    assert cat in review.html.select_one("figure img")["src"]
    corrected, moved, *_ = desk.records()
    revisions = [entry(corrected, f"{ON_TOPIC} It purrs."), entry(moved, about_cup, "cup")]
    desk.score(revisions, pictures={}, revise=True)
    assert [each.versions.picture for _, each in outcomes(desk.exam)] == [cat, cup, cup, cup]


def test_a_page_from_before_a_change_of_prompt_cant_displace_the_newer_answer(course):
    left_open = course.open()
    course.lms.custom["pictomark_prompt"] = "cup"
    course.answer(OFF_TOPIC)
    late = course.submit(left_open, ON_TOPIC)
    assert [each.get_text() for each in late.html.select(".writing > blockquote")] == [
        OFF_TOPIC,
        ON_TOPIC,
    ]
    assert (late.status, len(course.desk.records()), course.desk.exam.waiting()) == (409, 1, 0)


def test_a_page_of_a_deleted_prompt_stores_nothing_under_the_one_that_took_its_name(course):
    exam, left_open = course.desk.exam, course.open()
    erase_prompt(exam, prompt_named(exam, "cat").id)
    put_prompt(exam, "cat", PICTURES["cup"], author="A")
    late = course.submit(left_open, ON_TOPIC)
    assert (exam.waiting(), late.status, late.typed) == (0, 404, ON_TOPIC)
    assert course.submit(course.open(), ON_TOPIC).status == 200


@pytest.mark.parametrize(("question", "least"), [("", 12), ("Write at least 12 words.", None)])
def test_a_short_answer_is_taken_only_after_a_warning(course, question, least):
    put_prompt(course.desk.exam, "cat", None, question, least, author="A")
    short = "A cat with green eyes is looking at the camera."
    warned = course.submit(course.open(), short)
    assert (warned.status, warned.typed, course.desk.exam.waiting()) == (422, short, 0)
    assert "at least 12 words; this has 10" in warned.text
    pressed = {warned.html.button["name"]: warned.html.button["value"]}
    assert course.post("submit", warned.fields | pressed | {"text": short}).status == 200
    assert course.submit(course.open("8"), f"{short} It purrs.").status == 200


def test_a_text_outlasts_the_database_being_down(on_postgresql, postgres, course):
    page = course.open()
    postgres.execute(f"ALTER DATABASE {on_postgresql} ALLOW_CONNECTIONS false")
    course.desk.database.close()
    failed = course.submit(page, AWKWARD)
    assert (failed.status, failed.typed, on_postgresql in failed.text) == (503, AWKWARD, False)
    postgres.execute(f"ALTER DATABASE {on_postgresql} ALLOW_CONNECTIONS true")
    assert course.submit(failed, failed.typed).status == 200
    assert AWKWARD in course.open().text


def test_erasing_a_candidate_leaves_nothing_of_them(course):
    def rows_naming_them():
        with course.desk.database.reading() as connection:
            tables = [each for each in metadata.sorted_tables if each.name != "model_files"]
            rows = [row for table in tables for row in connection.execute(select(table))]
        return sum("a-learners-id" in str(row) for row in rows)

    course.answer(ON_TOPIC, "a-learners-id")
    assert rows_naming_them() == 2
    theirs = belonging_to(candidate="a-learners-id@localhost", response_id=None)
    erase_responses(course.desk.database, [course.desk.exam], theirs)
    assert rows_naming_them() == 0


def test_a_picture_is_served_whole_or_in_parts_until_it_is_erased(course):
    address = f"{course.tool}/{course.open().html.img['src']}"

    def fetch(part=""):
        return course.site.http.request("GET", address, headers={"Range": f"bytes={part}"})

    whole = fetch().data
    assert Image.open(io.BytesIO(whole)).format == "JPEG"
    assert (fetch("0-1").status, fetch("0-1").data + fetch("2-").data) == (206, whole)
    assert fetch(f"{len(whole)}-").status == 416
    erase_exam(course.desk.exam)
    assert fetch().status == 404


@pytest.mark.parametrize("kind", ["TIFF", "JPEG"])
def test_a_still_is_shown_upright_and_without_its_caption(kind):
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x010E: "the answer"})
    Image.new("CMYK", (40, 20)).save(stream := io.BytesIO(), kind, exif=exif, comment="the answer")
    shown = rendition(Picture(stream.getvalue()), small=False)
    assert (shown.media_type, b"the answer" in shown.content) == ("image/jpeg", False)
    assert Image.open(io.BytesIO(shown.content)).size == (20, 40)


@pytest.mark.parametrize(
    ("suffix", "media_type"),
    [(".mp4", "video/mp4"), (".webm", "video/webm"), (".gif", "image/gif")],
)
def test_a_clip_that_browsers_play_is_left_as_it_is(tmp_path, suffix, media_type):
    picture = Picture.read(clip(tmp_path / f"a{suffix}", greys([0, 200])))
    assert rendition(picture, small=False) == (picture.content, media_type)
    assert rendition(picture, small=True).media_type == "image/jpeg"


@pytest.mark.parametrize("suffix", [".avi", ".mov"])
def test_any_other_clip_is_converted_and_keeps_its_pace(tmp_path, suffix):
    original = clip(tmp_path / f"a{suffix}", greys(range(0, 240, 10)))
    (shown := tmp_path / "shown.mp4").write_bytes(rendition(Picture.read(original), False).content)
    assert levels_of(shown) == pytest.approx(levels_of(original), abs=12)
    with av.open(shown) as converted:
        assert converted.streams.video[0].cctx.codec.name == "h264"
        assert converted.duration / 1e6 == pytest.approx(2.4, abs=0.15)


def test_a_converted_clip_keeps_its_sound_and_stays_upright():
    with av.open(stream := io.BytesIO(), "w", "mov") as phone:
        video = phone.add_stream("mpeg4", rate=10, width=33, height=17)
        video.set_display_rotation(90)
        sound = phone.add_stream("pcm_s16le", rate=8_000, layout="mono")
        for image in greys(range(10), (33, 17)):
            phone.mux(video.encode(av.VideoFrame.from_image(image)))
        second = av.AudioFrame.from_ndarray(np.ones((1, 8_000), np.int16), layout="mono")
        second.rate = 8_000
        phone.mux([*sound.encode(second), *video.encode()])
    shown = rendition(Picture(stream.getvalue()), small=False).content
    assert next(Picture(shown).frames()).size == (16, 32)
    with av.open(io.BytesIO(shown)) as converted:
        heard = sum(frame.samples / frame.rate for frame in converted.decode(audio=0))
    assert heard == pytest.approx(1, abs=0.1)
