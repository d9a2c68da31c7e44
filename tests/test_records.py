"""Overrides, history and erasure."""

import pytest
from sqlalchemy import func, select

from pictomark.calibration.decisions import Decision
from pictomark.cli.records import _in_words
from pictomark.db.schema import metadata
from pictomark.entries import Entry
from pictomark.errors import InputError, NotFoundError
from pictomark.exams.erasure import belonging_to, count_by_exam, erase_exam, erase_responses
from pictomark.exams.exam import Exam
from pictomark.exams.history import history
from pictomark.exams.overrides import override
from tests.queueing import DOUBTFUL, OFF_TOPIC, PICTURES, entry, one_of_each
from tests.support import pictomark, records

WHY = {"examiner": "Examiner A", "reason": "I read it twice."}
SECRET = "A zyxwvut cat."


def rows_by_table(database):
    with database.reading() as connection:
        counts = {
            name: connection.scalar(select(func.count()).select_from(table))
            for name, table in metadata.tables.items()
        }
    return {name: count for name, count in counts.items() if count}


def test_an_override_takes_the_mark_that_goes_with_its_decision(desk):
    desk.score([*one_of_each(), entry("blank", "")])
    for name, decision, mark, expected in [
        ("on", "off_topic", None, 0),
        ("on", "on_topic", None, 5),
        ("off", "review", None, 0.5),
        ("doubt", "on_topic", 2.5, 2.5),
        ("doubt", "unscorable", None, None),
        ("blank", "off_topic", None, 0),
    ]:
        override(desk.artifacts, desk.exam, name, Decision(decision), mark, **WHY)
        record = desk.records()[name]
        assert (record["decision"], record["mark"]) == (decision, expected)


def test_an_override_that_makes_no_sense_is_refused(desk):
    desk.score([entry("r"), entry("blank", "")])
    desk.submit([entry("waiting")])
    for name, decision, mark, changes, message in [
        ("r", Decision.ON_TOPIC, 6, {}, "from 0 to 5"),
        ("r", Decision.ON_TOPIC, float("nan"), {}, "from 0 to 5"),
        ("r", Decision.ON_TOPIC, 3, {"reason": " "}, "reason"),
        ("r", Decision.ON_TOPIC, 3, {"examiner": ""}, "name is empty"),
        ("r", None, None, {}, "no verdict to withdraw"),
        ("blank", Decision.ON_TOPIC, None, {}, "give its mark"),
        ("waiting", Decision.ON_TOPIC, 3, {}, "no result yet"),
        ("unknown", Decision.ON_TOPIC, 3, {}, "no response 'unknown'"),
    ]:
        with pytest.raises(InputError, match=message):
            override(desk.artifacts, desk.exam, name, decision, mark, **WHY | changes)


def test_an_override_doesnt_carry_over_to_a_revised_text(desk):
    desk.score([entry("r", DOUBTFUL)])
    override(desk.artifacts, desk.exam, "r", Decision.ON_TOPIC, **WHY)
    desk.score([entry("r", OFF_TOPIC)], revise=True)
    assert desk.decisions() == {"r": "off_topic"}
    [past] = [each for each in history(desk.exam, "r") if each["event"] == "overridden"]
    assert (past["by"], past["revision"], past["current"]) == ("Examiner A", 1, False)


def test_erasing_a_candidate_leaves_no_trace_and_touches_nobody_else(desk):
    for exam in "x", "resit":
        desk.score([entry("kept", candidate="c2")], exam)
    before = rows_by_table(desk.database)
    for exam in "x", "resit":
        desk.score([Entry(entry("r", SECRET).response, "c1", {"Name": "zyxwvut"})], exam)
    desk.score([entry("r", f"{SECRET} Again.")], revise=True)
    override(desk.artifacts, desk.exam, "r", Decision.REVIEW, examiner="E", reason="zyxwvut?")
    desk.submit([entry("in flight", SECRET, candidate="c1")])
    claim = desk.queue().claim(10)

    which = belonging_to(candidate="c1", response_id=None)
    assert (
        erase_responses(desk.database, count_by_exam(Exam.where(desk.database), which), which) == 3
    )
    assert desk.finish(claim) == 0
    totals = {"tallies": 0, "counts": 0}
    assert rows_by_table(desk.database) | totals == before | totals
    assert list(desk.records()) == list(desk.records("resit")) == ["kept"]
    files = desk.settings.home.glob("database/*")
    assert not any(b"zyxwvut" in file.read_bytes() for file in files)


def test_erasing_an_exam_takes_what_only_it_used(desk):
    desk.score([entry("r")], "other", pictures={"cat": PICTURES["cat"]})
    before = rows_by_table(desk.database)
    desk.score(one_of_each())
    desk.activate(off_topic_below=0.5)
    desk.rescore()
    desk.activate(off_topic_below=0.6)
    assert erase_exam(desk.exam) == 3
    assert rows_by_table(desk.database) | {"tallies": 0} == before | {"tallies": 0}
    with pytest.raises(NotFoundError, match="Its exams are 'other'"):
        Exam.named(desk.database, "default", "x")
    erase_exam(Exam.named(desk.database, "default", "other"))
    assert rows_by_table(desk.database).keys() == {"tallies"}
    assert desk.score([entry("r")]).new == len(desk.records()) == 1


def test_the_commands(embedded_desk):
    embedded_desk.score([entry("r", DOUBTFUL, candidate="007"), entry("kept")])
    one = "--exam", "x", "--response", "r"
    said = pictomark(
        "override", *one, "--decision", "ON_TOPIC", "--by", "E", "--reason", "It fits."
    )
    assert "The verdict is now “on topic”." in said.stderr
    in_words = " ".join(map(_in_words, history(embedded_desk.exam, "r")))
    assert "scored: needs review, mark" in in_words
    assert "gave the verdict on topic, mark" in in_words
    assert records(pictomark("history", *one).stdout)[-1]["reason"] == "It fits."
    assert "Add --yes" in pictomark("erase", "--exam", "x", status=1).stderr
    assert "empty" in pictomark("erase", "--exam", "x", "--candidate", "", "--yes", status=1).stderr
    assert "Erased 1 " in pictomark("erase", "--candidate", "007", "--yes").stderr
    assert list(embedded_desk.records()) == ["kept"]
