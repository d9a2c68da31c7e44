"""How the queue is doing, from the database alone."""

from dataclasses import dataclass

from sqlalchemy import case, exists, func, select

from pictomark.db.database import Database
from pictomark.db.dialects import clock, unexpired
from pictomark.db.review_tables import errands
from pictomark.db.room import write_problem
from pictomark.db.tables import LIVE, exams, jobs, leases, responses, runs, tallies, workers
from pictomark.exams.delivery.outbox import DeliveryStage, count_unsent
from pictomark.exams.delivery.problems import DestinationProblem, all_problems
from pictomark.exams.rescoring.nights import last_night
from pictomark.exams.rescoring.runs import Run
from pictomark.exams.rescoring.states import OPEN
from pictomark.settings import DEFAULT_ORGANISATION

FAILURES_LISTED = 20


@dataclass(frozen=True)
class WorkerStatus:
    host: str
    pid: int
    device: str
    up_seconds: float
    busy: bool
    problem: str | None


@dataclass(frozen=True)
class Failure:
    exam: str
    response_id: str
    reason: str


@dataclass(frozen=True)
class OpenRun:
    run: int
    exam: str
    state: str


@dataclass(frozen=True)
class Status:
    write_problem: str | None
    backlog: int
    backlog_by_exam: dict[str, int]
    oldest_wait_seconds: float
    rescoring_backlog: int
    failed: int
    failures: list[Failure]  # The first few.
    deliveries_pending: int
    deliveries_failed: int
    destination_problems: list[DestinationProblem]
    workers: list[WorkerStatus]
    open_runs: list[OpenRun]
    last_night: str | None
    totals: dict[str, float]


def living_workers(database: Database) -> list[WorkerStatus]:
    busy = workers.c.name.in_(select(leases.c.worker)) | exists().where(
        errands.c.worker == workers.c.name
    )
    with database.reading() as connection:
        now = clock(connection)
        up = now - workers.c.started_at
        living = select(*workers.c["host", "pid", "device"], up, busy, workers.c.problem)
        living = living.where(unexpired(workers.c.alive_until, now)).order_by(
            workers.c.host, workers.c.pid
        )
        return [WorkerStatus(*list(row)) for row in connection.execute(living)]


def read_status(database: Database) -> Status:
    failed, of_exam = jobs.c.failure.is_not(None), exams.c.id == jobs.c.exam_id
    # Two organisations may use one name.
    exam = case(
        (exams.c.organisation == DEFAULT_ORGANISATION, ""), else_=exams.c.organisation + "/"
    )
    exam_name = (exam + exams.c.name).label("exam")
    waiting = select(exam_name, func.count(), func.min(jobs.c.queued_at)).select_from(
        exams.join(jobs, of_exam)
    )
    waiting = waiting.where(~failed, jobs.c.lane == LIVE).group_by(
        exams.c.organisation, exams.c.name
    )
    reasons = select(exam_name, responses.c.name, jobs.c.failure).where(failed)
    reasons = reasons.select_from(jobs.join(responses).join(exams)).order_by(jobs.c.response_id)
    counts = select(func.count().filter(~failed, jobs.c.lane != LIVE), func.count().filter(failed))
    with database.reading() as connection:
        live, now = connection.execute(waiting).all(), clock(connection)
        rescoring, failures = connection.execute(counts.select_from(jobs)).one()
        listed = [Failure(*row) for row in connection.execute(reasons.limit(FAILURES_LISTED))]
        outbox = count_unsent(connection)
        totals = {row.name: row.total for row in connection.execute(select(tallies))}
    return Status(
        write_problem=write_problem(database),
        backlog=sum(count for _, count, _ in live),
        backlog_by_exam={exam: count for exam, count, _ in live},
        oldest_wait_seconds=max([0, *(now - queued for *_, queued in live)]),
        rescoring_backlog=rescoring,
        failed=failures,
        failures=listed,
        deliveries_pending=outbox.get(DeliveryStage.PENDING, 0),
        deliveries_failed=outbox.get(DeliveryStage.FAILED, 0),
        destination_problems=all_problems(database),
        workers=living_workers(database),
        open_runs=[
            OpenRun(run.row.id, run.exam.name, run.row.state)
            for run in Run.where(database, runs.c.state.in_(OPEN))
        ],
        last_night=last_night(database),
        totals=totals,
    )
