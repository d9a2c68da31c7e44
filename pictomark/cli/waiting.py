"""Sending work to the workers, and waiting for it."""

import math
import time
from collections.abc import Callable, Collection, Mapping

from pictomark.db.database import Database
from pictomark.db.tables import LIVE
from pictomark.encoders.pictures import Picture
from pictomark.entries import Entry
from pictomark.errors import ServiceError
from pictomark.exams.artifacts import ArtifactStore
from pictomark.exams.exam import Exam
from pictomark.exams.rescoring.runs import Run, conclude_finished_runs
from pictomark.exams.rescoring.states import RunState
from pictomark.exams.submission import store_submission
from pictomark.progress import progress_bar, stderr
from pictomark.settings import QueueSettings
from pictomark.workers.broker import celery_app, wake_workers
from pictomark.workers.heartbeat import Heartbeat
from pictomark.workers.loop import WorkerLoop
from pictomark.workers.status import living_workers

POLL_SECONDS = 0.2
PATIENCE_SECONDS = 20


def submit_entries(
    database: Database,
    settings: QueueSettings,
    exam: str,
    entries: Collection[Entry],
    pictures: Mapping[str, Picture],
    *,
    revise: bool = False,
) -> Exam:
    receipt = store_submission(
        ArtifactStore(database, settings),
        settings.organisation,
        exam,
        entries,
        pictures,
        revise=revise,
    )
    revised = f"{receipt.revised:,} revised, " if revise else ""
    stderr.print(
        f"Stored for the exam {exam!r}: {receipt.new:,} new, {revised}"
        f"{receipt.repeated:,} already there."
    )
    announce(settings, receipt.new + receipt.revised)
    return receipt.exam


def announce(settings: QueueSettings, responses: int) -> None:
    if not wake_workers(celery_app(settings), math.ceil(responses / settings.batch_size)):
        stderr.print(
            "The broker is down or refused us: check the address and password in "
            "PICTOMARK_BROKER_URL. Nothing is lost: workers also look in the database."
        )


def wait_until_scored(exam: Exam, on_stall: Callable[[], None]) -> None:
    """`on_stall` is called whenever nothing has been scored for a while."""
    _follow(exam, LIVE, on_stall, lambda _: time.sleep(POLL_SECONDS))
    exam.require_no_failures()


def see_through(run: Run, settings: QueueSettings, on_stall: Callable[[], None]) -> Run:
    """Wait for the workers to finish a run or, while there are none, do their work."""
    database, lane = run.exam.database, run.row.id
    loop = WorkerLoop(database, settings)

    def help_out(look_again: Callable[[], None]) -> None:
        def proceed() -> bool:
            look_again()
            return not (loop.problem or living_workers(database))

        loop.work(proceed, lane)
        if loop.problem:
            raise ServiceError(f"{loop.problem} Run {lane} waits, and can be resumed.")
        if run.exam.waiting(lane):
            time.sleep(POLL_SECONDS)

    if run.row.state == RunState.SCORING:
        if living_workers(database):
            announce(settings, run.exam.waiting(lane))
        with Heartbeat(loop, None).beating():
            _follow(run.exam, lane, on_stall, help_out)
        conclude_finished_runs(database)
    return Run.numbered(database, run.exam.organisation, lane)


def _follow(
    exam: Exam,
    lane: int,
    on_stall: Callable[[], None],
    pass_time: Callable[[Callable[[], None]], None],
) -> None:
    waiting, looked = exam.waiting(lane), time.monotonic()
    progressed = looked
    with progress_bar("Scoring", waiting) as advance:

        def look_again() -> None:
            nonlocal waiting, looked, progressed
            if time.monotonic() - looked < POLL_SECONDS:
                return
            before, waiting, looked = waiting, exam.waiting(lane), time.monotonic()
            if waiting != before:
                advance(before - waiting)
                progressed = looked
            elif looked - progressed > PATIENCE_SECONDS:
                on_stall()
                progressed = looked

        while waiting:
            pass_time(look_again)
            looked = -math.inf
            look_again()
