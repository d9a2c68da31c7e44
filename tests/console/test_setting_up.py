"""Pictures, questions, and the preview of an uploaded file."""

import pytest

from pictomark.exams.model_answers import model_answers_of
from pictomark.exams.prompts import prompts_of
from pictomark.formats.previews import EVERY_ROW, Choices, preview_file
from pictomark.formats.sources import Source
from tests.clips import clip, greys
from tests.console.visitors import Visitor
from tests.file_support import EXPORTS, read, write_xlsx, write_zip
from tests.support import CAT, COFFEE


def previewed(path, prompts=("cat",), sheet="", columns=None, about=None):
    choices = Choices(sheet, columns or {}, about or {})
    return preview_file(Source(path.name, path.read_bytes()), prompts, choices)


def as_on_the_command_line(entries):
    return [(each.response.response_id, each.response.text, *each[1:]) for each in entries]


@pytest.mark.parametrize("name", ["moodle.csv", "canvas.csv", "google.csv", "qti.xml"])
def test_an_export_is_read_as_the_command_line_reads_it(name):
    question = [each for each in previewed(EXPORTS / name).matches if each.question.answers][-1]
    about = {each.question.prompt_id: "" for each in previewed(EXPORTS / name).matches}
    reading = previewed(EXPORTS / name, about=about | {question.question.prompt_id: "cat"})
    expected = read(EXPORTS / name, f"{question.question.prompt_id}={CAT}").entries
    assert as_on_the_command_line(reading.entries) == as_on_the_command_line(expected)
    assert {each.response.prompt_id for each in reading.entries} == {"cat"}


def test_a_teachers_own_table_asks_for_what_it_cant_tell(tmp_path):
    (path := tmp_path / "class.csv").write_text("Class 1A\nName;Answer\nA;A cat, I think.\n")
    assert previewed(path).titles == ["Name", "Answer"]
    assert "Choose the column" in previewed(path).problem
    columns = {"text": "Answer", "candidate_id": "Name"}
    assert "Choose the picture" in previewed(path, ["cat", "cup"], columns=columns).problem
    reading = previewed(path, ["cat", "cup"], columns=columns, about={EVERY_ROW: "cat"})
    assert reading.entries == read(path, column=["text=Answer", "candidate_id=Name"]).entries


def test_sheets_zips_and_unknown_prompts(tmp_path):
    rows = [["prompt_id", "text"], ["CAT.jpg", "A cat."], ["dog", "A dog."]]
    book = write_xlsx(tmp_path / "a.xlsx", one=rows[:2], two=rows)
    reading = previewed(book, sheet="two")
    assert reading.sheets == ["one", "two"]
    assert [each.prompt for each in reading.matches] == ["cat", ""]
    assert [each.response.text for each in reading.entries] == ["A cat."]
    assert previewed(write_zip(tmp_path / "a.zip", {"a.csv": "text\nA cat.\n"})).entries
    for name, content in ("empty.csv", b""), ("cat.csv", CAT.read_bytes()), ("cut.zip", b"PK\3\4"):
        (path := tmp_path / name).write_bytes(content)
        assert name in previewed(path).problem
        assert "--" not in previewed(path).problem


def test_an_exam_is_set_up_and_a_second_import_adds_nothing(site):
    head = Visitor.signed_in(site)
    head.post("/exams", name="x")
    assert head.post("/exams", 409, name="x").value("name") == "x"
    head.post("/exams/1/pictures", pictures=("../cat.jpg", CAT.read_bytes()))
    for name, content, told in (
        ("cat.png", COFFEE.read_bytes(), "another"),
        ("a.jpg", b"?", "damaged"),
    ):
        assert told in head.post("/exams/1/pictures", 422, pictures=(name, content)).text
    typed = {"question": "What is it?", "model_answers": "A cat.\r\n\r\nIt stares. "}
    refused = head.post("/exams/1/prompts/1", 422, min_words="few", **typed)
    assert refused.texts("[name=question]") == ["What is it?"]
    head.post("/exams/1/prompts/1", min_words="3", **typed)
    assert [each[1:2] + each[3:5] for each in prompts_of(site.desk.exam)] == [
        ("cat", "What is it?", 3)
    ]
    assert [each.text for each in model_answers_of(site.desk.exam)] == ["A cat.\n\nIt stares."]

    for told in "Imported 4 new responses", "Already here: 4":
        shown = head.post("/exams/1/uploads", file=("m.csv", (EXPORTS / "moodle.csv").read_bytes()))
        assert "as a Moodle Responses report" in shown.text
        after = head.post(f"{shown.url}/import")
        assert told in after.text
        assert "0 done, 4 to go. No worker is running" in after.text
        head.get(shown.url, 404)
    site.desk.loop.work()
    assert head.get("/exams/1").texts(".tiles b")[-1] == "1"  # The blank one.


def test_a_clip_plays_beside_its_responses(embedded_site, tmp_path):
    head, video = Visitor.signed_in(embedded_site), clip(tmp_path / "a.mp4", greys([0, 200]))
    head.post("/exams", name="x")
    head.post("/exams/1/pictures", pictures=("a.mp4", video.read_bytes()))
    shown = head.get("/exams/1/prompts/1").html.video
    assert head.get(shown["src"]).data == video.read_bytes()
    assert head.get(shown["poster"]).headers["content-type"] == "image/jpeg"
