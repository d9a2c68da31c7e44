"""Runs, approval, rollback and the nightly schedule, on both databases."""

import json
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pictomark import Response
from pictomark.calibration.decisions import Decision
from pictomark.errors import ConflictError
from pictomark.exams.activation import activate
from pictomark.exams.history import history
from pictomark.exams.overrides import override
from pictomark.exams.prompts import PromptPictures
from pictomark.exams.rescoring.approval import approve, reject, roll_back
from pictomark.exams.rescoring.nights import last_night, night_due, start_night
from pictomark.exams.rescoring.runs import Run, start_run
from pictomark.scoring.deciding import Decider, RawScores
from pictomark.scoring.results import Result
from pictomark.scoring.scorer import KEPT_WORD_PROBABILITY, Scorer
from pictomark.workers.dry_run import preview
from tests.queueing import DOUBTFUL, ON_TOPIC, PICTURES, TEXTS, entry, one_of_each
from tests.support import COFFEE, nearly, pictomark, records

STRICT = {"off_topic_below": 0.5}  # It turns the doubtful answer off topic.
BEFORE = {"on": "on_topic", "doubt": "review", "off": "off_topic"}
AFTER = BEFORE | {"doubt": "off_topic"}
VARIED = (
    *TEXTS,
    "",
    "A brown cat is sleeping. Its blue eyes are open. I like this picture.",
    f"{ON_TOPIC} Computers change how we live and how we work, and schools should teach them.",
    "a cta wiht gren eyse",
)


@pytest.fixture
def scored(desk):
    desk.score(one_of_each())
    return desk


@settings(max_examples=12)
@given(
    limits=st.lists(st.floats(0, 1), min_size=2, max_size=2).map(sorted),
    words=st.floats(KEPT_WORD_PROBABILITY + 0.001, 1),
)
def test_grading_stored_raw_scores_again_equals_scoring_afresh(scorer, limits, words):
    changes = {"off_topic_below": limits[0], "review_below": limits[1], "word_threshold": words}
    changed = type(scorer.calibration)(**scorer.calibration.model_dump() | changes)
    responses, cat = [Response("r", "cat", text) for text in VARIED], PICTURES["cat"].digest
    earlier = scorer.score_with_raw_scores(responses, PICTURES)
    afresh = scorer.recalibrated(changed).score_with_raw_scores(responses, PICTURES)
    for text, (result, raw), (fresh, fresh_raw) in zip(VARIED, earlier, afresh, strict=True):
        stored = Result.from_json(result.to_json()), RawScores.from_json(raw.to_json())
        regraded = Decider(changed).regraded(text, cat, *stored)
        if raw.wrong_words == fresh_raw.wrong_words:
            assert regraded.to_dict() == nearly(fresh.to_dict())
        else:  # A flagged word covers no key point, so the points must be matched again.
            assert regraded is None


@pytest.mark.parametrize(
    ("changes", "networks_run"),
    [(STRICT, False), ({"slope": 100}, True), ({"word_threshold": 0.01}, True)],
)
def test_networks_run_only_if_more_than_thresholds_changed(
    scored, changes, networks_run, monkeypatch
):
    calls, real = [], Scorer._scored
    monkeypatch.setattr(Scorer, "_scored", lambda *given: calls.append(1) or real(*given))
    version = scored.activate(**changes)
    assert scored.rescore().report.rescored == 3
    assert bool(calls) == networks_run
    assert {each["versions"]["calibration"] for each in scored.records().values()} == {version}
    assert scored.rescore() is None


def test_a_new_picture_makes_only_its_prompt_stale_and_a_rollback_restores_it(scored):
    scored.score([entry("cup", "A cup of coffee.", "cup")])
    assert activate(scored.exam, "me", None, {"cup": PICTURES["cat"], "cat": PICTURES["cat"]}) == [
        "the picture of 'cup'"
    ]
    run = scored.rescore()
    [report] = run.report.prompts
    assert (report.prompt_id, report.moves) == ("cup", {"on_topic to off_topic": 1})
    roll_back(run, "me")
    assert PromptPictures(scored.exam)["cup"] == PICTURES["cup"]
    assert scored.decisions()["cup"] == "on_topic"


def test_a_large_change_waits_for_approval_and_can_be_rolled_back(scored):
    before = scored.records()
    scored.activate(**STRICT)
    run = scored.rescore(max_changed=0.33)
    assert (run.row.state, scored.records()) == ("awaiting_approval", before)
    assert run.report.prompts[0].flag_rates == {"off_topic": (1 / 3, 2 / 3), "review": (1 / 3, 0)}
    assert [each.result.to_dict()["decision_before"] for each in run.changes()] == ["review"]
    assert scored.rescore().row.id == run.row.id
    with pytest.raises(ConflictError, match="can't be rolled back"):
        roll_back(run, "me")
    approve(run, "the chief examiner")
    assert scored.decisions() == AFTER
    roll_back(run, "the board")
    assert scored.records() == before
    assert scored.rescore() is None
    assert [(each["event"], each.get("by")) for each in history(scored.exam, "doubt")] == [
        *(("submitted", None), ("scored", None), ("scored", None)),
        *(("published", "the chief examiner"), ("rolled_back", "the board")),
    ]


def test_runs_roll_back_in_reverse_order_and_take_later_responses_along(scored):
    original, runs = scored.exam.current_calibration(), []
    for changes in STRICT, {"off_topic_below": 0}:
        scored.activate(**changes)
        runs.append(scored.rescore())
    late = dict.fromkeys((f"late {n}" for n in range(5)), "review")  # They outnumber the runs' own.
    scored.score([entry(name, DOUBTFUL) for name in late])
    with pytest.raises(ConflictError, match="published later"):
        roll_back(runs[0], "me")
    roll_back(runs[1], "me")
    assert scored.decisions() == AFTER | late
    roll_back(runs[0], "me")
    assert scored.exam.current_calibration() == original
    assert scored.rescore(night="2030-01-01").report.rescored == 5
    assert scored.decisions() == BEFORE | late


def test_rejecting_the_run_after_a_rollback_doesnt_bring_the_calibration_back(scored):
    original = scored.exam.current_calibration()
    scored.activate(**STRICT)
    run = scored.rescore()
    scored.score([entry("late", DOUBTFUL)])
    roll_back(run, "me")
    assert reject(scored.rescore(max_changed=0, night="2030-01-01"), "me") == []
    assert scored.exam.current_calibration() == original
    assert scored.rescore(night="2030-01-02") is None


def test_rejecting_a_run_of_stragglers_keeps_the_calibration_and_no_night_repeats_it(scored):
    scored.submit([entry("late", DOUBTFUL)])
    in_flight = scored.queue().claim(10)
    version = scored.activate(**STRICT)
    scored.rescore()
    scored.finish(in_flight)
    assert reject(scored.rescore(max_changed=0), "me") == []
    assert scored.exam.current_calibration() == version
    assert scored.rescore(night="2030-01-01") is None
    assert scored.rescore().report.changed == 1


def test_an_activation_supersedes_an_unpublished_run(scored):
    scored.activate(**STRICT)
    run = start_run(scored.exam, 1)
    claim = scored.queue().claim(10)
    scored.activate(off_topic_below=0.1)
    assert scored.finish(claim) == 0
    with pytest.raises(ConflictError, match="superseded"):
        approve(run, "me")
    assert (scored.rescore().report.changed, scored.decisions()) == (0, BEFORE)


def test_live_responses_go_first_and_an_interrupted_run_resumes(scored):
    scored.activate(**STRICT)
    run = start_run(scored.exam, 1)
    scored.finish(scored.queue().claim(2))
    scored.submit([entry("live")])
    claim = scored.queue().claim(10)
    assert [job.response.response_id for job in claim.jobs] == ["live"]
    assert (scored.decisions(), scored.exam.waiting(run.row.id)) == (BEFORE, 1)
    scored.finish(claim)
    assert scored.rescore().report.rescored == 3
    assert scored.decisions() == AFTER | {"live": "on_topic"}


def test_a_revision_outranks_a_run_that_scored_the_old_text(scored):
    scored.activate(**STRICT)
    run = scored.rescore(max_changed=0)
    scored.score([entry("doubt", ON_TOPIC)], revise=True)
    for deed in approve, roll_back:
        deed(run, "me")
        assert scored.decisions()["doubt"] == "on_topic"


def test_an_override_outlives_rescoring_and_a_dry_run_foretells_the_report(scored):
    scored.score([entry("twin", DOUBTFUL)])
    why = {"examiner": "Examiner A", "reason": "It could be a dog."}
    override(scored.artifacts, scored.exam, "doubt", Decision.ON_TOPIC, **why)
    tried = scored.artifacts.read(scored.calibration_file(**STRICT), None)
    foretold = preview(scored.artifacts, scored.exam, tried, lambda _: None)
    scored.activate(**STRICT)
    report = scored.rescore().report
    assert (report, report.changed, report.prompts[0].kept_by_overrides) == (foretold, 1, 1)
    record = scored.records()["doubt"]
    assert (record["decision"], record["mark"]) == ("on_topic", 0.5)
    assert record["override"].items() >= (why | {"model_decision": "off_topic"}).items()
    override(scored.artifacts, scored.exam, "doubt", None, **why)
    assert scored.decisions()["doubt"] == "off_topic"


def test_a_night_starts_one_run_however_many_schedulers_call(scored):
    scored.score(one_of_each(), "up to date")
    scored.activate(**STRICT)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: start_night(scored.database, "2020-01-01", 1), range(3)))
    scored.loop.work()
    scored.activate(off_topic_below=0.1)
    start_night(scored.database, "2020-01-01", 1)
    assert [run.row.state for run in Run.where(scored.database)] == ["published"]
    assert last_night(scored.database) == "2020-01-01"


@pytest.mark.parametrize("start", ["2027-03-26", "2027-10-29"])
@pytest.mark.parametrize("zone", ["Europe/Berlin", "Pacific/Kiritimati", "America/Los_Angeles"])
def test_every_date_is_due_once_even_when_the_clocks_change(start, zone):
    first = datetime.fromisoformat(start).replace(tzinfo=UTC)
    moments = [first + timedelta(minutes=10 * step) for step in range(4 * 144)]
    due = [night_due(each, time(2, 30), ZoneInfo(zone)) for each in moments]
    assert (due, len(set(due))) == (sorted(due), 5)
    lock = moments[due.index(sorted(set(due))[1])].astimezone(ZoneInfo(zone))
    assert lock.time() == time(2, 30)


def test_the_commands_from_a_dry_run_to_a_rollback_with_no_worker(embedded_desk, tmp_path):
    desk, exam = embedded_desk, ("--exam", "x")
    desk.score(one_of_each())

    def everything():
        with closing(sqlite3.connect(desk.database.file)) as opened:
            return opened.serialize()

    before, strict = everything(), ("--calibration", desk.calibration_file(**STRICT))
    forecast = pictomark("rescore", *exam, "--dry-run", *strict).stdout
    assert "needs review to off topic: 1" in forecast
    assert everything() == before
    assert "3 results are stale" in pictomark("activate", *exam, *strict).stderr
    traced = [sys.executable, "-X", "importtime", "-m", "pictomark", "rescore", *exam, "--json"]
    done = subprocess.run(traced, capture_output=True, text=True, check=False)
    assert (done.returncode, json.loads(done.stdout)["state"]) == (3, "awaiting_approval")
    assert "| torch" not in done.stderr.replace("  ", "")
    assert records(pictomark("runs", "changes", 1).stdout)[0]["response_id"] == "doubt"
    pictomark("runs", "approve", 1, "--by", "Examiner A")
    assert desk.decisions() == AFTER
    assert "gone back to calibration" in pictomark("runs", "rollback", 1).stderr
    assert "rolled back" in pictomark("runs", "list", *exam).stdout
    (tmp_path / "Cat.JPG").write_bytes(COFFEE.read_bytes())
    assert "the picture of 'cat'" in pictomark("activate", *exam, "--pictures", tmp_path).stderr
