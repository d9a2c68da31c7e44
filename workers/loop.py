"""One process's work: claim a batch, score it, store it, and in between look for stranded work."""

import time
import uuid
from collections.abc import Callable
from threading import Lock

from pictomark.db.database import Database
from pictomark.db.tables import LIVE
from pictomark.errors import PictomarkError, ServiceError
from pictomark.exams.artifacts import ArtifactStore
from pictomark.exams.rescoring.runs import conclude_finished_runs
from pictomark.logs import event_log
from pictomark.settings import QueueSettings
from pictomark.workers import leases
from pictomark.workers.batches import BatchScorer, BrokenWorkerError
from pictomark.workers.jobs import Claim, JobQueue, Scored

SWEEP_SECONDS = 1.0
RETRY_SECONDS = 0.5
STORING_PATIENCE_SECONDS = 60
log = event_log("worker")


class WorkerLoop:
    def __init__(self, database: Database, settings: QueueSettings, name: str = "") -> None:
        self.database, self.settings, self.name = database, settings, name or uuid.uuid4().hex
        self.artifacts = ArtifactStore(database, settings)
        self.batches = BatchScorer(self.artifacts, settings.batch_size)
        self.in_hand: tuple[int, float] | None = None  # A lease, and since when.
        self.problem: str | None = None
        self.busy = Lock()
        self._queue = JobQueue(database, settings, self.name)
        self._avoided_until: dict[int, float] = {}  # The exams that this process can't score.
        self._next_sweep = 0.0

    def work(self, proceed: Callable[[], bool] = lambda: True, lane: int | None = None) -> None:
        """Until nothing is left, or `proceed` says no before a batch."""
        with self.busy:
            while proceed():
                now = time.monotonic()
                if now >= self._next_sweep:
                    self._next_sweep = now + SWEEP_SECONDS
                    leases.sweep_lapsed(self.database)
                    conclude_finished_runs(self.database)
                    self._forget_past_problems()
                avoided = [exam for exam, until in self._avoided_until.items() if until > now]
                if not (claim := self._queue.claim(self.batches.size, lane=lane, avoiding=avoided)):
                    return
                self.in_hand = claim.lease, time.monotonic()
                try:
                    self._handle(claim)
                finally:
                    self.in_hand = None
                if claim.lane != LIVE:
                    conclude_finished_runs(self.database)

    def _handle(self, claim: Claim) -> None:
        started = time.perf_counter()
        try:
            outcomes = self.batches.score(self.artifacts.calibration(claim.calibration), claim.jobs)
        except BrokenWorkerError:
            raise
        except PictomarkError as error:
            # Another worker may manage this exam, and this one the others.
            self.problem = str(error)
            self._avoided_until[claim.exam_id] = time.monotonic() + self.settings.lease_seconds
            log.error("batch_postponed", "{problem} The batch waits.", problem=self.problem)
            leases.release(self.database, claim.lease, claim.exam_id)
            return
        self._avoided_until.pop(claim.exam_id, None)
        seconds = time.perf_counter() - started
        stored = self._store(claim, outcomes, seconds)
        for id_, reason in outcomes.items():
            if isinstance(reason, str):
                log.set_aside(id_, reason)
        log.info(
            "batch_scored",
            "Scored a batch of {size} in {seconds} s.",
            size=len(claim.jobs),
            seconds=round(seconds, 3),
            stored=stored,
            exam=claim.exam_id,
            run=claim.lane or None,
        )

    def _forget_past_problems(self) -> None:
        """Another worker may have finished the exam, or it may have been erased."""
        for exam_id in list(self._avoided_until):
            if not self._queue.has_work(exam_id):
                del self._avoided_until[exam_id]
        if not self._avoided_until:
            self.problem = None

    def _store(self, claim: Claim, outcomes: dict[int, Scored | str], seconds: float) -> int:
        """A database that restarts shouldn't cost a scored batch."""
        deadline = time.monotonic() + STORING_PATIENCE_SECONDS
        while True:
            try:
                return self._queue.finish(claim, outcomes, seconds)
            except ServiceError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(RETRY_SECONDS)
