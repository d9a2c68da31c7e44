"""Sending work to the workers, and waiting for it."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field

from pictomark.calibration.calibration import Calibration
from pictomark.cli.file_options import show_notes
from pictomark.cli.import_summary import summary
from pictomark.db.database import Database
from pictomark.db.tables import LIVE
from pictomark.errors import ServiceError, name_a_few
from pictomark.exams.exam import Exam, LockMode
from pictomark.exams.importing.comparison import Comparison
from pictomark.exams.importing.storing import FileImport, store_import
from pictomark.exams.prompt_settings import overruled
from pictomark.exams.prompts import prompts_of, uncalibrated
from pictomark.exams.rescoring.runs import Run, conclude_finished_runs
from pictomark.exams.rescoring.states import RunState
from pictomark.exams.submission import SUBMISSION, with_prompts
from pictomark.formats.exam_file import ExamFile
from pictomark.progress import progress_bar, stderr
from pictomark.settings import QueueSettings
from pictomark.workers.heartbeat import Heartbeat
from pictomark.workers.loop import WorkerLoop
from pictomark.workers.status import living_workers
from pictomark.workers.submitter import Submitter

POLL_SECONDS = 0.2
PATIENCE_SECONDS = 20


def submit_entries(
    database: Database,
    settings: QueueSettings,
    exam: str,
    read: ExamFile,
    file: str,
    *,
    revise: bool = False,
) -> Exam:
    def tell(found: Comparison) -> None:
        if found.new < found.total or read.left_out or found.doubt:
            show_notes(summary(found, read.left_out, revise=revise))

    sent = FileImport(file, SUBMISSION, read.entries, read.attempt_title)
    own_ids = read.attempt_title is None
    lock = LockMode.ADDING if own_ids and not (revise or read.settings) else LockMode.ALONE
    with closing(Submitter(database, settings, _warn_of_broker)) as submitter:
        with with_prompts(
            submitter.artifacts, settings.organisation, exam, read.pictures, read.settings, lock
        ) as (connection, stored):
            receipt = store_import(connection, stored, sent, tell, revise=revise, by_id=own_ids)
        submitter.wake(receipt.new + receipt.revised)
        revised = f"{receipt.revised:,} revised, " if revise else ""
        stderr.print(
            f"Stored for the exam {exam!r}: {receipt.new:,} new, {revised}"
            f"{receipt.repeated:,} already there."
        )
    if kept := overruled(receipt.exam, read.settings):
        stderr.print(
            f"The exam keeps its own settings for {name_a_few(kept)}. To replace them, give "
            "--task or --prompts to `pictomark activate`."
        )
    warn_of_uncalibrated(submitter.artifacts.calibration(stored.current_calibration()), stored)
    return receipt.exam


def warn_of_uncalibrated(calibration: Calibration, exam: Exam) -> None:
    if unknown := uncalibrated(calibration, prompts_of(exam)):
        stderr.print(
            f"The calibration has no labels for the picture of {name_a_few(unknown)}, or the file "
            "has changed since. The model's own thresholds apply there, so the error rates in the "
            "report don't."
        )


def wait_until_scored(exam: Exam, on_stall: Callable[[], None]) -> None:
    """`on_stall` is called whenever nothing has been scored for a while."""
    with _following(exam, LIVE, on_stall) as backlog:
        while backlog.count():
            time.sleep(POLL_SECONDS)
    exam.require_no_failures()


def see_through(run: Run, settings: QueueSettings, on_stall: Callable[[], None]) -> Run:
    """Wait for the workers to finish a run or, while there are none, do their work."""
    database, lane = run.exam.database, run.row.id
    if run.row.state == RunState.SCORING:
        if living_workers(database):
            with closing(Submitter(database, settings, _warn_of_broker)) as submitter:
                submitter.wake(run.exam.waiting(lane))
        loop = WorkerLoop(database, settings)
        with Heartbeat(loop, None).beating(), _following(run.exam, lane, on_stall) as backlog:

            def is_needed() -> bool:
                return bool(backlog.count()) and not (loop.problem or living_workers(database))

            while backlog.count():
                loop.work(is_needed, lane)
                if loop.problem:
                    raise ServiceError(f"{loop.problem} Run {lane} waits, and can be resumed.")
                time.sleep(POLL_SECONDS)
        conclude_finished_runs(database)
    return Run.numbered(database, run.exam.organisation, lane)


def _warn_of_broker() -> None:
    stderr.print(
        "The broker is down or refused us: check the address and password in "
        "PICTOMARK_BROKER_URL. Nothing is lost: workers also look in the database."
    )


@dataclass
class _Backlog:
    look: Callable[[], int]
    waiting: int
    advance: Callable[[int], None]
    on_stall: Callable[[], None]
    looked_at: float = field(default_factory=time.monotonic)
    moved_at: float = field(default_factory=time.monotonic)

    def count(self) -> int:
        """Counting takes time in a large exam, so a fresh count is reused."""
        if time.monotonic() - self.looked_at >= POLL_SECONDS:
            before, self.waiting, self.looked_at = self.waiting, self.look(), time.monotonic()
            if self.waiting != before:
                self.advance(before - self.waiting)
                self.moved_at = self.looked_at
            elif self.looked_at - self.moved_at > PATIENCE_SECONDS:
                self.on_stall()
                self.moved_at = self.looked_at
        return self.waiting


@contextmanager
def _following(exam: Exam, lane: int, on_stall: Callable[[], None]) -> Iterator[_Backlog]:
    waiting = exam.waiting(lane)
    with progress_bar("Scoring", waiting) as advance:
        yield _Backlog(lambda: exam.waiting(lane), waiting, advance, on_stall)
