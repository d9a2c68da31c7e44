"""Claiming batches under a lease. Only the lease's present holder can store their results."""

import time
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import accumulate, compress, takewhile
from typing import NamedTuple, Self

from sqlalchemy import (
    ColumnElement,
    Connection,
    delete,
    exists,
    func,
    insert,
    literal,
    select,
    update,
)

from pictomark.db.database import Database
from pictomark.db.dialects import AnyRow, AnySelect, among, clock, insert_many
from pictomark.db.tables import (
    LIVE,
    UNCAPPED,
    current_results,
    exams,
    jobs,
    leases,
    prompts,
    responses,
    results,
)
from pictomark.exams.artifacts import PromptVersion
from pictomark.exams.cohort.findings import FINDING_IN_FORCE
from pictomark.exams.delivery.outbox import Event, announce
from pictomark.exams.exam import LockMode, live_calibration, lock_exam
from pictomark.exams.outcomes import CURRENT_RESULT
from pictomark.exams.queueing import Priority
from pictomark.exams.shown_prompts import JUDGED_PICTURE, JUDGED_SETTINGS
from pictomark.exams.stats.counting import count_scored
from pictomark.scoring.results import Response, Result
from pictomark.settings import QueueSettings
from pictomark.workers.fair_share import MAX_BATCH_CHARACTERS, Demand
from pictomark.workers.tallies import add_to_tallies

JOB_CHARACTERS = 20  # Even a blank answer takes time.

# A row of these becomes a Job. One that replaces a result also has the EARLIER_COLUMNS.
JOB_COLUMNS = (
    *responses.c["id", "revision"],
    *(prompts.c.id, JUDGED_PICTURE, JUDGED_SETTINGS),
    *(responses.c.name, prompts.c.name),
    *responses.c["text", "question", "min_words"],
    FINDING_IN_FORCE,
)
EARLIER_COLUMNS = tuple(results.c["id", "record", "raw_scores"])
_FREE = jobs.c.lease.is_(None) & jobs.c.failure.is_(None)
_STORED_PRIORITIES = Priority.AWAITED, Priority.FEW, Priority.BULK


class Earlier(NamedTuple):
    """The result that a job replaces, as it is stored."""

    id: int
    record: str
    raw_scores: str


class Job(NamedTuple):
    id: int
    revision: int
    prompt: PromptVersion
    response: Response
    copies: str  # The label of what the search for them found.
    earlier: Earlier | None

    @classmethod
    def of(cls, row: AnyRow) -> Self:
        earlier = Earlier(*row[11:14]) if len(row) > len(JOB_COLUMNS) else None
        return cls(row[0], row[1], PromptVersion(*row[2:5]), Response(*row[5:10]), row[10], earlier)


class Scored(NamedTuple):
    """A result, as its columns in the database."""

    decision: str
    mark: int | float | None
    record: str
    raw_scores: str
    relevance: float | None
    suspects: int
    copies: str

    @classmethod
    def of(cls, result: Result, raw_scores: str) -> Self:
        listed_by = result.relevance, len(result.suspect_words), result.versions.copies
        return cls(result.decision.value, result.mark, result.to_json(), raw_scores, *listed_by)


class Claim(NamedTuple):
    lease: int
    exam_id: int
    lane: int
    calibration: str
    jobs: list[Job]
    characters: int
    full: bool  # Whether it had no room for more.


class JobQueue:
    def __init__(self, database: Database, settings: QueueSettings, worker: str) -> None:
        self._database, self._settings, self._worker = database, settings, worker

    def demands(self) -> list[Demand]:
        """The most urgent first."""
        found = []
        with self._database.reading() as connection:
            for exam_id, organisation, run, *live in connection.execute(_demands()):
                held = compress(_STORED_PRIORITIES, live)
                found += [Demand(priority, exam_id, organisation) for priority in held]
                found += [Demand(Priority.RUN, exam_id, organisation, run)] if run else []
        return sorted(found)

    def claim(
        self, size: int, demand: Demand | None = None, characters: int = MAX_BATCH_CHARACTERS
    ) -> Claim | None:
        """The oldest responses of that demand, or else of the most urgent, if any are free."""
        if not (demand := demand or next(iter(self.demands()), None)):
            return None
        priority = min(demand.priority, Priority.BULK).value
        alike = _FREE & (jobs.c.exam_id == demand.exam_id) & (jobs.c.lane == demand.lane)
        alike &= jobs.c.priority == priority
        with self._database.reading() as connection:
            head = select(jobs).where(alike).order_by(jobs.c.response_id).limit(1)
            if (oldest := connection.execute(head).one_or_none()) is None:
                return None
            wait = self._time_to_fill(connection, oldest, alike, size)
        time.sleep(wait)
        return self._lease(oldest, alike, size, characters)

    def has_work(self, exam_id: int) -> bool:
        waiting = select(jobs.c.response_id).where(
            jobs.c.exam_id == exam_id, jobs.c.failure.is_(None)
        )
        with self._database.reading() as connection:
            return connection.scalar(waiting.limit(1)) is not None

    def finish(self, claim: Claim, outcomes: Mapping[int, Scored | str], seconds: float) -> int:
        """Store each job's result, or the reason why it has none. Return the results stored.

        A job with no outcome goes back to the queue.
        """
        held = jobs.c.lease == claim.lease
        with self._database.transaction() as connection:
            lock_exam(connection, claim.exam_id, LockMode.SHARED)
            if not connection.execute(delete(leases).where(leases.c.id == claim.lease)).rowcount:
                return 0
            tallies: Counter[str] = Counter()
            for id_, reason in outcomes.items():
                if isinstance(reason, str):
                    job = update(jobs).where(held, jobs.c.response_id == id_)
                    failed = connection.execute(job.values(lease=None, failure=reason))
                    tallies["set_aside"] += failed.rowcount
            if later := [job.id for job in claim.jobs if job.id not in outcomes]:
                back = update(jobs).where(held, among(connection, jobs.c.response_id, later))
                connection.execute(back.values(lease=None))
            # A revision, an erasure or an activation may have withdrawn some of the jobs.
            ours = set(connection.scalars(delete(jobs).where(held).returning(jobs.c.response_id)))
            done = [
                (job, scored)
                for job in claim.jobs
                if job.id in ours and isinstance(scored := outcomes[job.id], Scored)
            ]
            _store(connection, claim, done)
            tallies.update(
                scored.decision if claim.lane == LIVE else "rescored" for _, scored in done
            )
            add_to_tallies(connection, {**tallies, "batches": 1, "batch_seconds": seconds})
        return len(done)

    def _time_to_fill(
        self, connection: Connection, oldest: AnyRow, alike: ColumnElement[bool], size: int
    ) -> float:
        patience = self._settings.batch_wait_seconds
        left = min(oldest.queued_at + patience - clock(connection), patience)
        if left <= 0 or oldest.lane != LIVE or oldest.cap != UNCAPPED:
            return 0
        full = connection.scalar(select(literal(1)).where(alike).offset(size - 1).limit(1))
        return 0 if full else float(left)

    def _lease(
        self, oldest: AnyRow, alike: ColumnElement[bool], size: int, characters: int
    ) -> Claim | None:
        first = select(*jobs.c["response_id", "characters", "cap"]).where(alike)
        first = first.order_by(jobs.c.response_id).limit(size).with_for_update(skip_locked=True)
        with self._database.transaction() as connection:
            calibration = lock_exam(connection, oldest.exam_id, LockMode.SHARED)
            if not (calibration and (rows := connection.execute(first).all())):
                return None
            cap = rows[0].cap
            mates = takewhile(lambda row: row.cap == cap, rows[: min(size, cap)])
            totals = list(accumulate(row.characters + JOB_CHARACTERS for row in mates))
            ids = [row.response_id for row in rows[: bisect(totals, characters) or 1]]
            until = clock(connection) + self._settings.lease_seconds
            new = insert(leases).values(exam_id=oldest.exam_id, worker=self._worker, until=until)
            lease = connection.execute(new.returning(leases.c.id)).scalar_one()
            taken = update(jobs).where(among(connection, jobs.c.response_id, ids))
            connection.execute(taken.values(lease=lease))
            query = select(*JOB_COLUMNS).select_from(responses.join(prompts))
            if oldest.lane == LIVE:
                calibration = live_calibration(connection, oldest.exam_id)
            else:
                query = query.add_columns(*EARLIER_COLUMNS).join(current_results)
                query = query.join(results, CURRENT_RESULT.onclause)
            found = connection.execute(query.where(among(connection, responses.c.id, ids))).all()
        batch, full = sorted(map(Job.of, found)), len(ids) < len(rows) or len(ids) == size
        return Claim(
            lease, oldest.exam_id, oldest.lane, calibration, batch, totals[len(ids) - 1], full
        )


@cache
def _demands() -> AnySelect:
    """It hops along the index from exam to exam, so it costs the same at any backlog."""
    next_exam = select(jobs.c.exam_id).where(_FREE).order_by(jobs.c.exam_id).limit(1)
    hops = select(next_exam.scalar_subquery().label("exam_id")).cte(recursive=True)
    onward = next_exam.where(jobs.c.exam_id > hops.c.exam_id).correlate(hops).scalar_subquery()
    hops = hops.union_all(select(onward).where(hops.c.exam_id.is_not(None)))
    its = _FREE & (jobs.c.exam_id == exams.c.id)
    run = select(jobs.c.lane).where(its, jobs.c.lane > LIVE).order_by(jobs.c.lane).limit(1)
    live = [
        exists().where(its, jobs.c.lane == LIVE, jobs.c.priority == priority.value)
        for priority in _STORED_PRIORITIES
    ]
    found = select(exams.c.id, exams.c.organisation, run.scalar_subquery(), *live)
    return found.where(exams.c.id.in_(select(hops.c.exam_id)))


def _store(connection: Connection, claim: Claim, done: Iterable[tuple[Job, Scored]]) -> None:
    """A live result counts at once. A run's wait until it is published."""
    shared = claim.lane or None, claim.calibration, clock(connection)
    rows = [
        (job.id, job.revision, *job.prompt[1:], job.earlier and job.earlier.id, *shared, *scored)
        for job, scored in done
    ]
    own = "response_id", "revision", "picture", "settings", "replaces"
    names = *own, "run_id", "calibration", "scored_at", *Scored._fields
    insert_many(connection, results, names, rows)
    if claim.lane == LIVE:
        ids = [row[0] for row in rows]
        stored = among(connection, results.c.response_id, ids)
        newest = select(results.c.response_id, func.max(results.c.id)).where(stored)
        newest = newest.group_by(results.c.response_id)
        connection.execute(
            insert(current_results).from_select(["response_id", "result_id"], newest)
        )
        scored = select(current_results.c.response_id).where(
            among(connection, current_results.c.response_id, ids)
        )
        announce(connection, claim.exam_id, Event.SCORED, scored)
        count_scored(connection, claim.exam_id, ids)
