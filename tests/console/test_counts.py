"""The counts and listings always equal a recount from the results themselves."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select, update

from pictomark.calibration.decisions import Decision
from pictomark.db.stats_tables import listings
from pictomark.db.tables import jobs, responses
from pictomark.encoders.pictures import Picture
from pictomark.exams.activation import activate
from pictomark.exams.erasure import belonging_to, erase_responses
from pictomark.exams.exam import LockMode
from pictomark.exams.overrides import override
from pictomark.exams.rescoring.approval import approve, roll_back
from pictomark.exams.stats.buckets import BUCKETS, FLAGS
from pictomark.exams.stats.counting import recounting
from pictomark.exams.stats.overview import overview_of, stale_in
from pictomark.workers.dry_run import count_stale
from tests.console.visitors import Visitor
from tests.queueing import DOUBTFUL, OFF_TOPIC, Desk, answers, entry, one_of_each
from tests.support import COFFEE

WHY = {"examiner": "Examiner A", "reason": "I read it."}


def assert_true_counts(desk):
    exam, records = desk.exam, desk.records()
    found, each = overview_of(exam), records.values()
    buckets = {
        n: (
            r["decision"],
            bool(r["suspect_words"]),
            "override" in r,
            r["mark"] is None and n != "blank",
        )
        for n, r in records.items()
    }
    assert found.whole.buckets == Counter(buckets.values())
    assert found.whole.unscored == exam.waiting()
    assert found.marks == Counter(r["mark"] for r in each if r["mark"] is not None)
    tenths = Counter(min(int(10 * r["relevance"]), 9) for r in each if r["relevance"] is not None)
    assert found.bands == [tenths[band] for band in range(10)]
    flagged = sum(r.get("override", {}).get("model_decision", r["decision"]) in FLAGS for r in each)
    assert found.whole.always == (flagged, len(records))
    assert sum(day.responses for day in found.days.values()) == len(records)
    by_prompt = [its.buckets.total() for its in found.by_prompt.values() if its.buckets]
    assert sorted(by_prompt) == sorted(Counter(r["prompt_id"] for r in each).values())
    assert stale_in(exam) == count_stale(exam, exam.current_calibration())
    listed = select(responses.c.name, listings.c.bucket).where(
        responses.c.id == listings.c.response_id,
        responses.c.prompt_id == listings.c.prompt_id,
        listings.c.exam_id == exam.id,
    )
    with desk.database.reading() as connection:
        assert {name: BUCKETS[bucket] for name, bucket in connection.execute(listed)} == buckets


def test_through_every_kind_of_change(desk):
    desk.score(one_of_each(), "another exam")
    runs, gone = [], belonging_to(candidate="c", response_id=None)
    for change in (
        lambda: desk.submit(
            [*one_of_each(), entry("blank", ""), entry("c", OFF_TOPIC, candidate="c")]
        ),
        desk.loop.work,
        lambda: desk.score([*one_of_each(), entry("kept", DOUBTFUL), entry("moved", DOUBTFUL)]),
        lambda: override(desk.artifacts, desk.exam, "kept", Decision.ON_TOPIC, 2.5, **WHY),
        lambda: override(desk.artifacts, desk.exam, "off", Decision.UNSCORABLE, **WHY),
        lambda: desk.activate(off_topic_below=0.5),
        lambda: runs.append(desk.rescore(max_changed=0)),
        lambda: desk.submit([entry("moved", "A cup of coffee.", "cup")], revise=True),
        lambda: approve(runs[0], "Examiner A"),
        desk.loop.work,
        lambda: override(desk.artifacts, desk.exam, "off", None, **WHY),
        lambda: roll_back(runs[0], "Examiner A"),
        lambda: activate(desk.exam, "Examiner A", None, {"cat": Picture.read(COFFEE)}),
        desk.rescore,
        lambda: desk.submit([entry("waits", candidate="c"), entry("waits too")], pictures={}),
        lambda: erase_responses(desk.database, [desk.exam], gone),
        desk.loop.work,
    ):
        change()
        assert_true_counts(desk)


def test_while_workers_submissions_and_verdicts_run_at_once(on_postgresql, database, scorer):
    desk = Desk(database, scorer)
    desk.score(one_of_each())
    sent = [
        entry(f"r{n}", DOUBTFUL if n % 3 else OFF_TOPIC, ("cat", "cup")[n % 2]) for n in range(240)
    ]
    desk.submit(sent[:120])
    claims = [desk.queue().claim(5) for _ in range(24)]
    calibration = desk.artifacts.calibration(claims[0].calibration)
    scored = [desk.loop.batches.score(calibration, claim.jobs) for claim in claims]
    with ThreadPoolExecutor(8) as pool:
        work = []
        for at, (claim, outcomes) in enumerate(zip(claims, scored, strict=True)):
            verdict = (Decision.ON_TOPIC, Decision.OFF_TOPIC)[at % 2]
            work.append(pool.submit(desk.queue().finish, claim, outcomes, 0))
            work.append(pool.submit(desk.submit, sent[115 + 5 * at : 125 + 5 * at]))
            work.append(pool.submit(override, desk.artifacts, desk.exam, "doubt", verdict, **WHY))
    for each in work:
        each.result()
    assert_true_counts(desk)


@pytest.fixture
def examiner(embedded_site):
    return Visitor.signed_in(embedded_site)


def test_the_overview_shows_drift_by_day(embedded_site, examiner):
    desk = embedded_site.desk
    desk.score([entry("old"), entry("older")])
    with (
        desk.exam.lock(LockMode.ALONE) as connection,
        recounting(connection, 1, responses.c.id > 0),
    ):
        connection.execute(update(responses).values(submitted_at=0))
    desk.score([entry("new"), entry("newer", OFF_TOPIC)])
    for path in "/exams/1", "/exams/1?prompt=1":
        assert "1970-01-01 0% of 2" in (shown := examiner.get(path).text)
        assert "0% → 50%" in shown


def test_the_overview_tells_what_was_set_aside_from_what_waits(embedded_site, examiner):
    desk = embedded_site.desk
    desk.submit(answers(3))
    with desk.database.transaction() as connection:
        connection.execute(update(jobs).where(jobs.c.response_id == 1).values(failure="A fault."))
    assert "2 to go" in (shown := examiner.get("/exams/1").text)
    assert "couldn't score 1 response" in shown
    assert "Pictomark couldn't score it" in examiner.get("/exams/1/review/1").text
    assert "3 to go" in examiner.post("/exams/1/retry").text
