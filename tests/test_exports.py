"""Other platforms' files, as they are downloaded."""

import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pictomark.calibrating.sample_sheet import write_sample
from pictomark.errors import InputError
from pictomark.formats.file_options import FileOptions
from pictomark.formats.labelled import Columns, read_labelled_exam
from pictomark.settings import ScoringSettings
from tests.file_support import EXPORTS, csv_rows, read, texts, write_xlsx, write_zip
from tests.support import CAT, COFFEE, write_csv

TEXTS = [
    "A cat with green eyes.\n\nIt is looking at me.",
    'A dog is in a café, "waiting".',
    "",
    "NA",
]
ADDRESSES = ["a@example.org", "a@example.org", "b@example.org", "c@example.org"]
PLATFORMS = {
    "moodle": ("q2", ADDRESSES, {"First name": "A", "Response 1": "True"}),
    "canvas": ("q1022", ["007", "007", "8", "9"], {"q1021 points (of 1.0)": "1.0", "attempt": "1"}),
    "microsoft": ("q2", ADDRESSES, {"Name": "Learner A", "Is it an animal?": "True"}),
    "google": ("q2", ADDRESSES, {"Total score": "1.00 / 2"}),
}
QTI = (EXPORTS / "qti.xml").read_text("utf-8")
QTI_TEXTS = ["A cat in a café.\nBlack & white.\nIt sits.", "A <cat>  & a dog."]


def sample(platform):
    header, *rows = csv_rows(EXPORTS / f"{platform}.csv")
    return header, rows[:4]


@pytest.mark.parametrize("platform", PLATFORMS)
def test_an_export_needs_only_its_picture(platform):
    prompt_id, learners, columns = PLATFORMS[platform]
    exam = read(EXPORTS / f"{platform}.csv")
    first = exam.entries[0]
    assert texts(exam) == TEXTS
    assert [entry.candidate for entry in exam.entries] == learners
    assert first.response.question.split() == ["Describe", "the", "picture."]
    assert columns.items() <= first.columns.items()
    assert {name: each.name for name, each in exam.pictures.items()} == {prompt_id: str(CAT)}
    assert platform in exam.notes[0].lower().partition(" as ")[2]
    assert "Not scored" in exam.notes[2]
    assert "Is it an animal?" in exam.notes[2]


@pytest.mark.parametrize("platform", PLATFORMS)
def test_an_export_reads_the_same_in_a_workbook_a_zip_or_under_a_title(platform, tmp_path):
    path, (header, rows) = EXPORTS / f"{platform}.csv", sample(platform)
    titled = tmp_path / "titled.csv"
    titled.write_bytes(b"Spring quiz\n\n" + path.read_text("utf-8").encode("cp1252"))
    for other in (
        write_xlsx(tmp_path / "a.xlsx", Sheet=[["Spring quiz"], header, *rows]),
        write_zip(tmp_path / "a.csv.zip", {"a.csv": path.read_bytes(), "__MACOSX/._a.csv": "?"}),
        titled,
    ):
        assert read(other).entries == read(path).entries


@given(st.sampled_from(list(PLATFORMS)), st.permutations(range(4)), st.integers(1, 4))
def test_ids_survive_a_download_with_more_rows_in_another_order(tmp_path, platform, order, count):
    header, rows = sample(platform)
    question = f"{PLATFORMS[platform][0]}={CAT}"
    earlier = write_csv(tmp_path / "a.csv", [rows[at] for at in order[:count]], header)
    later = read(EXPORTS / f"{platform}.csv", question).entries
    assert read(earlier, question).entries == [later[at] for at in order[:count]]
    assert len({entry.response.response_id for entry in later}) == 4


@pytest.mark.parametrize("platform", PLATFORMS)
def test_a_row_of_totals_is_no_attempt(platform, tmp_path):
    header, rows = sample(platform)
    path = write_csv(tmp_path / "a.csv", [*rows, ["Total", *[""] * (len(header) - 2), 7]], header)
    assert texts(read(path)) == TEXTS


def test_a_learner_who_never_started_is_kept_as_blank(tmp_path):
    header, rows = sample("moodle")
    absent = ["Learner", "D", "d@example.org", *"-" * 9]
    assert texts(read(write_csv(tmp_path / "a.csv", [*rows, absent], header))) == [*TEXTS, ""]


def test_rows_that_are_alike_in_everything_are_all_kept(tmp_path):
    header, rows = sample("google")
    assert texts(read(write_csv(tmp_path / "a.csv", [rows[0]] * 3, header))) == [TEXTS[0]] * 3


@pytest.mark.parametrize(
    "labels", [["Antwort"], ["Frage", "Antwort"], ["Antwort", "Richtige Antwort"],
               ["Frage", "Antwort", "Richtige Antwort"], ["問題", "解答"], ["解答", "正解"]]
)  # fmt: skip
def test_a_translated_moodle_report_is_read_by_its_shape(tmp_path, labels):
    details = ["Nachname", "Vorname", "E-Mail-Adresse", "Status", "Begonnen", "Beendet", "Dauer"]
    header = [*details, "Bewertung/10,00", *(f"{label} 3" for label in labels)]
    under = {"Frage": 10, "問題": 10, "Antwort": 11, "解答": 11}
    rows = [
        [*row[:8], *(row[under[label]] if label in under else "-" for label in labels)]
        for row in sample("moodle")[1]
    ]
    exam = read(write_csv(tmp_path / "a.csv", [*rows, ["Gesamtdurchschnitt"]], header))
    assert (texts(exam), list(exam.pictures)) == (TEXTS, ["q3"])
    assert [entry.candidate for entry in exam.entries] == ADDRESSES


def test_moodles_json_download_and_a_site_that_shows_no_address(tmp_path):
    keys = ["lastname", "firstname", "status", "started", "completed", "duration", "response1"]
    rows = [dict(zip(keys, [*r[:2], *r[3:7], r[11]], strict=True)) for r in sample("moodle")[1]]
    (path := tmp_path / "a.json").write_text(json.dumps([rows]))
    assert (texts(read(path)), read(path).entries[0].candidate) == (TEXTS, "Learner, A")


def test_moodles_grades_report_is_told_apart(tmp_path):
    header, rows = sample("moodle")
    path = write_csv(tmp_path / "a.csv", [[*rows[0][:8], "1"]], [*header[:8], "Q. 1 /10.00"])
    with pytest.raises(InputError, match="Results > Responses"):
        read(path)


@pytest.fixture
def form(tmp_path):
    header = ["Timestamp", "Your name", "Describe the animal.", "Describe the drink in 2 lines."]
    rows = [["9:00", "Learner A", "It is a small cat.", "It is a cup of coffee."]]
    return write_csv(tmp_path / "form.csv", rows, header)


@pytest.mark.parametrize("name", ["q3", "3", "DRINK", "Describe the drink in 2 lines"])
def test_a_question_is_named_by_its_number_or_its_words(form, name):
    exam = read(form, f"2={CAT}", f"{name}={COFFEE}", column=["candidate_id=your name"])
    assert [(e.candidate, e.response.prompt_id) for e in exam.entries] == [
        ("Learner A", "q2"),
        ("Learner A", "q3"),
    ]
    assert [each.name for each in exam.pictures.values()] == [str(CAT), str(COFFEE)]


def test_a_folders_pictures_are_named_after_their_questions(form, tmp_path):
    shutil.copy(CAT, tmp_path / "cat.jpg")
    with pytest.raises(InputError, match=r"q2 'Describe the animal\.'.* --picture 'q2=.*cat\.jpg'"):
        read(form, pictures=tmp_path)
    shutil.copy(COFFEE, tmp_path / "Q3.JPG")
    exam = read(form, pictures=tmp_path)
    assert texts(exam) == ["It is a cup of coffee."]
    assert "anonymous" in exam.notes[-1]


@pytest.mark.parametrize(
    ("pictures", "message"),
    [
        ([CAT], "several questions: q2 'Describe the animal.', q3 .* q1 'Your name'"),
        ([f"describe={CAT}"], "fits several"),
        ([f"q9={CAT}"], "fits none"),
        ([f"q2={CAT}", f"animal={COFFEE}"], "two pictures"),
        ([CAT, COFFEE], "say which question each is for"),
        (["q2=nowhere.jpg"], "Can't read the picture nowhere.jpg"),
    ],
)
def test_a_doubt_about_the_picture_is_never_guessed_away(form, pictures, message):
    with pytest.raises(InputError, match=message):
        read(form, *pictures)


def test_an_export_can_be_labelled_if_a_row_has_one_picture_question(tmp_path):
    header, rows = sample("moodle")
    labelled = [[*row, label] for row, label in zip(rows, ["yes", "no", "", "no"], strict=True)]
    path = write_csv(tmp_path / "a.csv", labelled, [*header, "On topic"])
    sheet, _ = read_labelled_exam(path, Columns("on_topic"), FileOptions(picture={"q2": CAT}))
    assert [each.on_topic for each in sheet.rows] == [True, False, None, False]
    with pytest.raises(InputError, match="pictomark sample"):
        read_labelled_exam(path, Columns("on_topic"), FileOptions(picture={"1": CAT, "2": CAT}))
    with pytest.raises(InputError, match=r"no column named 'fits'.*'Last name'"):
        read_labelled_exam(path, Columns("fits"), FileOptions(picture={"2": CAT}))


def test_an_export_is_sampled_and_its_sample_read_with_the_same_options(home, tmp_path):
    exam, out = read(EXPORTS / "canvas.csv", f"describe={CAT}"), tmp_path / "to-label.csv"
    settings = ScoringSettings(home=home, second_reader=False)
    assert write_sample(settings, exam, out, 4, 0, [], 0) == (4, 0)
    assert "candidate_id" not in csv_rows(out)[0]
    again = read(out, f"describe={CAT}")
    assert {each.response for each in again.entries} == {each.response for each in exam.entries}


def test_qti_gives_each_written_attempt_without_its_markup():
    exam = read(EXPORTS / "qti.xml", f"item-2={CAT}", f"item-3={COFFEE}")
    assert texts(exam) == [*QTI_TEXTS, ""]
    assert {entry.candidate for entry in exam.entries} == {"i007"}
    assert exam.entries[0].columns["SCORE"] == "0"


def test_qti_reads_the_same_from_a_folder_a_zip_and_version_3(tmp_path):
    documents = {
        "a.xml": QTI,
        "b.XML": QTI.replace("v2p1", "v3p0").replace("i007", "i008"),
        "imsmanifest.xml": "<manifest/>",
    }
    packed = write_zip(tmp_path / "a.zip", documents)
    shutil.unpack_archive(packed, tmp_path / "results/deeper")
    assert texts(read(packed)) == QTI_TEXTS * 2
    assert read(packed).entries == read(tmp_path / "results").entries
    assert read(packed).entries[:2] == read(EXPORTS / "qti.xml").entries


def test_xhtml_written_as_elements_is_read_too(tmp_path):
    elements = '<div xmlns="http://www.w3.org/1999/xhtml"><p>A <i>cat</i>.</p><p>Hi.</p></div>'
    (path := tmp_path / "a.xml").write_text(QTI.replace("A &lt;cat&gt;  &amp; a dog.", elements))
    assert texts(read(path, f"item-2={CAT}"))[1] == "A cat.\nHi."


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (QTI[:900], "isn't readable XML"),
        ("<assessmentItem/>", "not the test itself"),
        ('<!DOCTYPE a [<!ENTITY b "c"><!ENTITY d "&b;&b;">]><a>&d;</a>', "declares XML entities"),
        ("<a>" + " " * 20_000_000 + "</a>", "over 20 MB"),
    ],
    ids=range(4),
)
def test_bad_xml_is_refused(tmp_path, content, message):
    (path := tmp_path / "a.xml").write_text(content)
    with pytest.raises(InputError, match=message):
        read(path)
