"""A later download adds only what is new, and an import can be undone."""

import sqlite3
from contextlib import closing
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import select

from pictomark import Decision
from pictomark.cli.output import show_results
from pictomark.cli.waiting import submit_entries
from pictomark.db.database import Database
from pictomark.db.tables import prompts, responses
from pictomark.errors import ConflictError
from pictomark.exams.exam import Exam
from pictomark.exams.importing.memory import under_stored_prompts
from pictomark.exams.importing.undoing import recent_imports, undo_import
from pictomark.exams.outcomes import outcomes
from pictomark.exams.overrides import override
from pictomark.exams.stats.overview import buckets_of, unscored_in
from pictomark.settings import QueueSettings
from tests.file_support import DOWNLOADS, csv_rows, read
from tests.queueing import PICTURES, entry
from tests.support import CAT, COFFEE, write_csv

FORM = DOWNLOADS / "downloaded_twice"
QUIZ = f"2a={CAT}", f"3={COFFEE}"
CAT_TEXT, CUP_TEXT = "A cat is looking at me.", "It is a cup of coffee."


def submit(database, path, *picture, exam="x", revise=False, column=()):
    """As the command does. Return the exam's responses."""
    found = read(path, *picture, column=column)
    if stored := Exam.find(database, "default", exam):
        found = under_stored_prompts(stored, found)
    stored = submit_entries(
        database, QueueSettings.resolve(), exam, found, path.name, revise=revise
    )
    rows = select(prompts.c.name, responses.c.candidate, responses.c.text).join(prompts)
    with database.reading() as connection:
        its = rows.where(responses.c.exam_id == stored.id).order_by(responses.c.id)
        return list(map(tuple, connection.execute(its)))


@pytest.fixture
def database(embedded_desk):
    return embedded_desk.database


def test_a_later_moodle_download_fills_in_and_adds(database, capsys):
    first = submit(database, DOWNLOADS / "moodle/quiz-1-plain.csv", *QUIZ)
    for name in "quiz-1-question-text.xlsx", "quiz-1-plain.json":
        assert submit(database, DOWNLOADS / "moodle" / name, *QUIZ) == first
    later = submit(database, DOWNLOADS / "moodle/quiz-2-later-plain.csv", *QUIZ)
    assert "4 new, 8 known, 0 changed" in capsys.readouterr().err
    assert len(later) == 12
    assert [row[1][7] for row in later if row not in first] == list("4466")
    for name in "quiz-2-later-question-text.csv", "quiz-1-plain.csv":
        assert submit(database, DOWNLOADS / "moodle" / name, *QUIZ, revise=True) == later
    renumbered = DOWNLOADS / "moodle/quiz-3-default-numbers.ods"
    last = submit(database, renumbered, f"2={CAT}", f"3={COFFEE}")
    assert last[:12] == later
    assert [(row[0], row[1][7]) for row in last[12:]] == [
        (q, n) for n in "72" for q in ("q2a", "q3")
    ]


def test_a_mended_or_added_question_adds_one_response_each(database):
    for size, path in enumerate(sorted(FORM.glob("*.csv")), start=3):
        assert [row[0] for row in submit(database, path)] == ["q1"] * size


def test_a_picture_question_put_first_takes_no_other_prompts_name(database, tmp_path):
    time = "2026/01/05 9:00:40"
    first = write_csv(
        tmp_path / "a.csv", [[time, CAT_TEXT], ["2026/01/05 9:01:00", ""]], ["Timestamp", "Cat?"]
    )
    rows = [
        [time, "", CAT_TEXT],
        ["2026/01/05 9:01:00", "", ""],
        ["2026/01/05 9:07:00", CUP_TEXT, CAT_TEXT],
    ]
    later = write_csv(tmp_path / "b.csv", rows, ["Timestamp", "Cup?", "Cat?"])
    submit(database, first)
    stored = submit(database, later, f"1={COFFEE}", f"2={CAT}")
    assert [text for prompt, _, text in stored if prompt == "q1"] == [CAT_TEXT, "", CAT_TEXT]
    assert [text for prompt, _, text in stored if prompt != "q1"] == ["", "", CUP_TEXT]
    assert submit(database, later, f"1={COFFEE}", f"2={CAT}") == stored


EXAMS = count()
ATTEMPTS = st.lists(
    st.tuples(
        st.sampled_from(["007", "b@example.org", "c@example.org"]),
        st.sampled_from(["", CAT_TEXT, "A dog sits there."]),
    ),
    min_size=1,
    max_size=6,
)


@settings(max_examples=25)
@given(ATTEMPTS, st.integers(1, 6), st.booleans(), st.booleans(), st.randoms())
def test_each_attempt_is_stored_once(database, tmp_path, attempts, known, named, resaved, random):
    def download(its, resaved):
        rows = [
            [f"1/5/26 {14 if resaved else 9}:{at + 30 * resaved:02}" + ":40" * (not resaved),
             *[who.lstrip("0" * resaved)] * named, text, "seen" * resaved]
            for at, (who, text) in enumerate(its)
        ]  # fmt: skip
        random.shuffle(rows)
        return write_csv(
            tmp_path / "a.csv", rows, ["Timestamp", *["Username"] * named, "Cat?", "Note"]
        )

    exam = f"exam {next(EXAMS)}"
    submit(database, download(attempts[:known], False), f"cat={CAT}", exam=exam)
    stored = submit(database, download(attempts, resaved), f"cat={CAT}", exam=exam)
    assert sorted(row[2] for row in stored) == sorted(text for _, text in attempts)


def test_a_teachers_own_sheet_may_be_edited_and_another_class_is_new(database, tmp_path):
    def sheet(*rows):
        return write_csv(tmp_path / "a.csv", rows, ["Name", "Text", "Comment"])

    first = submit(database, sheet(["Ann", CAT_TEXT, ""], ["Bo", "A dog.", ""]))
    assert submit(database, sheet(["Bo", "A dog.", "Hm."], ["Ann", CAT_TEXT, "Good."])) == first
    named = submit(database, sheet(["Ann", CAT_TEXT, ""]), column=["candidate_id=Name"])
    assert [row[1] for row in named] == ["Ann", None]
    assert len(submit(database, sheet(["Cy", CAT_TEXT, ""], ["Bo", "A fox.", ""]))) == 4


def test_a_row_that_may_be_an_edit_is_kept_as_an_attempt_and_named(database, tmp_path, capsys):
    def told(*rows):
        submit(database, write_csv(tmp_path / "a.csv", rows, ["candidate_id", "text"]))
        return " ".join(capsys.readouterr().err.split())

    first = ["ann", CAT_TEXT], ["bo", "A dog."]
    assert "another attempt" not in told(*first) + told(*first, ["ann", "A fox."], ["cy", "A cow."])
    assert "already has one to that prompt: 1." in told(["bo", "A cat."], ["di", "A cat."])
    assert unscored_in(Exam.named(database, "default", "x")) == 6


def test_a_change_names_the_verdict_that_it_ends_and_can_be_undone(desk, tmp_path, capsys):
    database, (header, *rows) = desk.database, csv_rows(FORM / "form-1.csv")
    first = submit(database, FORM / "form-1.csv")
    desk.loop.work()
    name = next(iter(desk.records()))
    override(desk.artifacts, desk.exam, name, Decision.ON_TOPIC, 4, examiner="A", reason="Fine.")
    before, counts = desk.records(), buckets_of(desk.exam)
    submit(database, write_csv(tmp_path / "a.csv", rows, [*header[:2], "Mended?"]), revise=True)
    assert desk.records() == before

    rows[0][2], late = CAT_TEXT, ["2026/01/06 9:00:00", "p9@example.org", CAT_TEXT]
    edited = write_csv(tmp_path / "a.csv", [*rows, late], header)
    capsys.readouterr()
    assert submit(database, edited)[:3] == first
    told = " ".join(capsys.readouterr().err.split())
    assert "1 new, 2 known, 1 changed" in told
    assert "cancels the verdict of A: on topic, mark 4" in told
    assert submit(database, edited, revise=True)[0][2] == CAT_TEXT
    desk.loop.work()
    assert "override" not in desk.records()[name]

    override(desk.artifacts, desk.exam, name, Decision.ON_TOPIC, 2, examiner="B", reason="Hm.")
    revising, adding, original = recent_imports(desk.exam)
    assert (revising.verdicts, adding.verdicts) == (1, 0)
    with pytest.raises(ConflictError, match="Undo that one first"):
        undo_import(desk.exam, original.id)
    assert [undo_import(desk.exam, each.id) for each in (revising, adding)] == [(0, 1), (1, 0)]
    after = {name: its | {"revision": 1} for name, its in desk.records().items()}
    assert after == {name: its | {"revision": 1} for name, its in before.items()}
    assert (buckets_of(desk.exam), unscored_in(desk.exam)) == (counts, 0)
    show_results(outcomes(desk.exam), None)
    assert "Warning: Most responses to 'q1' don't fit" in capsys.readouterr().err
    assert undo_import(desk.exam, original.id) == (3, 0)
    assert not buckets_of(desk.exam)


def test_undoing_an_import_leaves_a_later_revision_alone(desk, tmp_path):
    rows = [["a", "cat", "A dog."], ["b", "cat", "A fox."]]
    desk.submit([entry("a", CAT_TEXT), entry("b", CAT_TEXT)])
    sheet = write_csv(tmp_path / "a.csv", rows, ["response_id", "prompt_id", "text"])
    submit(desk.database, sheet, f"cat={CAT}", revise=True)
    desk.submit([entry("a", CUP_TEXT)], revise=True)
    assert undo_import(desk.exam, recent_imports(desk.exam)[0].id) == (0, 1)
    desk.loop.work()
    assert [each.response.text for each, _ in outcomes(desk.exam)] == [CUP_TEXT, CAT_TEXT]


def test_own_ids_still_refuse_another_text_but_not_a_mended_question(database, tmp_path):
    def sheet(text, question):
        return write_csv(
            tmp_path / "a.csv", [[1, text, question]], ["response_id", "text", "question"]
        )

    first = submit(database, sheet(CAT_TEXT, "Waht?"))
    assert submit(database, sheet(CAT_TEXT, "What?")) == first
    with pytest.raises(ConflictError, match="nothing was stored"):
        submit(database, sheet("A dog.", "What?"))


RELEASED = {
    "moodle": (16, "moodle/quiz-3-default-numbers.csv", [f"2={CAT}", f"3={COFFEE}"], []),
    "form": (3, "downloaded_twice/form-1.csv", [], []),
    "japanese": (4, "others/google-forms-ja.csv", [f"1={CAT}", f"2={COFFEE}"], []),  # It took 2, 3.
    "html": (7, "others/blackboard-html.csv", [], ["text=Answer 1"]),
    "survey": (4, "others/qualtrics.csv", [], ["text=Q1"]),  # With two header rows.
    "sheet": (2, "others/column-per-picture.csv", [], ["text=first"]),
}


def test_what_the_release_imported_is_not_doubled(tmp_path):
    with closing(sqlite3.connect(file := tmp_path / "old.sqlite")) as old, old:
        old.executescript((DOWNLOADS / "imported_by_0.1.sql").read_text("utf-8"))
        stored = [(each.digest, each.content) for each in PICTURES.values()]
        old.executemany("INSERT INTO pictures VALUES (?, ?)", stored)
    with Database(QueueSettings(database_url=f"sqlite:///{file}")) as database:
        for exam, (size, name, pictures, column) in RELEASED.items():
            assert (
                len(submit(database, DOWNLOADS / name, *pictures, exam=exam, column=column)) == size
            )
        # Without --column too, now that these layouts are read.
        assert len(submit(database, DOWNLOADS / RELEASED["html"][1], exam="html")) == 7
        assert (
            len(submit(database, DOWNLOADS / RELEASED["survey"][1], f"1={CAT}", exam="survey")) == 4
        )
        assert len(submit(database, FORM / "form-3-question-added.csv", exam="form")) == 5
