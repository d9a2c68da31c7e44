"""One process's work: claim a batch or an errand, do it, and in between look for stranded work."""

import time
import uuid
from collections.abc import Callable
from functools import partial
from threading import Lock

from pictomark.db.database import Database
from pictomark.db.tables import LIVE, exams
from pictomark.errors import PictomarkError, ServiceError
from pictomark.exams.artifacts import ArtifactStore
from pictomark.exams.exam import Exam
from pictomark.exams.queueing import Priority
from pictomark.exams.rescoring.runs import conclude_finished_runs
from pictomark.logs import describe, event_log
from pictomark.settings import QueueSettings
from pictomark.workers import leases
from pictomark.workers.batches import BatchScorer, BrokenWorkerError, ErrandScorer
from pictomark.workers.errand_kinds import HANDLERS, ErrandContext
from pictomark.workers.errand_queue import Errand, ErrandQueue
from pictomark.workers.fair_share import TURN_SECONDS, Demand, FairShare
from pictomark.workers.jobs import Claim, JobQueue, Scored

SWEEP_SECONDS = 1.0
RETRY_SECONDS, CONTENTION_SECONDS = 0.5, 0.005
STORING_PATIENCE_SECONDS = 60
log = event_log("worker")


class _ErrandInterruptedError(Exception):
    """The worker is stopping, or no longer holds the errand."""


class WorkerLoop:
    def __init__(self, database: Database, settings: QueueSettings, name: str = "") -> None:
        self.database, self.settings, self.name = database, settings, name or uuid.uuid4().hex
        self.artifacts = ArtifactStore(database, settings)
        self.batches = BatchScorer(self.artifacts, settings.batch_size)
        self.in_hand: tuple[int, float] | None = None  # A lease, and since when.
        self.errands = ErrandQueue(database, settings.lease_seconds, self.name)
        self.errands_in_hand: tuple[Errand, ...] = ()  # A quick one can be inside a long one.
        self._step_began = 0.0
        self.problem: str | None = None
        self.busy = Lock()
        self._queue = JobQueue(database, settings, self.name)
        self._shares = FairShare()
        self._avoided_until: dict[int, float] = {}  # The exams that this process can't score.
        self._next_sweep = 0.0

    def work(self, proceed: Callable[[], bool] = lambda: True, lane: int | None = None) -> None:
        """Until nothing is left, or `proceed` says no before a step. A lane has only batches."""
        with self.busy:
            while proceed():
                self._sweep()
                demands = self._demands()
                if lane is not None:
                    demands = [each for each in demands if each.lane == lane]
                if not demands:
                    return
                self._serve(self._shares.choose(demands), proceed)

    def seconds_on_step(self) -> float:
        """How long the batch in hand, or the present step of an errand, has taken."""
        if in_hand := self.in_hand:
            return time.monotonic() - in_hand[1]
        return time.monotonic() - self._step_began if self.errands_in_hand else 0

    def _sweep(self) -> None:
        if (now := time.monotonic()) >= self._next_sweep:
            self._next_sweep = now + SWEEP_SECONDS
            leases.sweep_lapsed(self.database)
            conclude_finished_runs(self.database)
            self._forget_past_problems()

    def _demands(self) -> list[Demand]:
        now = time.monotonic()
        batches = self._queue.demands()
        possible = [each for each in batches if self._avoided_until.get(each.exam_id, 0) <= now]
        return possible + self.errands.demands()

    def _serve(self, demand: Demand, proceed: Callable[[], bool]) -> None:
        if not (
            self._do_errand(demand, proceed) if demand.lane is None else self._do_batch(demand)
        ):
            # Another worker was first. Its turn counts here too, or we would only try again.
            self._shares.charge(demand, CONTENTION_SECONDS, caught_up=True)
            time.sleep(CONTENTION_SECONDS)

    def _do_batch(self, demand: Demand) -> bool:
        began = time.monotonic()
        claim = self._queue.claim(self.batches.size, demand, self._shares.characters(demand))
        if not claim:
            return False
        self.in_hand = claim.lease, time.monotonic()
        try:
            whole = self._handle(claim)
        finally:
            self._step_began, self.in_hand = time.monotonic(), None
        seconds = time.monotonic() - began
        self._shares.charge(demand, seconds, caught_up=whole and not claim.full)
        if whole and claim.full:
            self._shares.note_pace(demand, claim.characters, seconds)
        if claim.lane != LIVE:
            conclude_finished_runs(self.database)
        return True

    def _do_errand(self, demand: Demand, proceed: Callable[[], bool]) -> bool:
        quick = demand.priority is Priority.AWAITED
        if not (errand := self.errands.claim(quick=quick, exam_id=demand.exam_id)):
            return False
        self._step_began, outer = time.monotonic(), self.errands_in_hand
        self.errands_in_hand = (*outer, errand)
        try:
            for exam in Exam.where(self.database, exams.c.id == errand.exam_id):  # Unless erased.
                give_way = partial(self._give_way, errand, demand, proceed)
                batches = ErrandScorer(self.artifacts, self.batches, give_way)
                context = ErrandContext(self.artifacts, batches, exam, give_way)
                self.errands.finish(errand, HANDLERS[errand.kind](context, errand.input))
        except _ErrandInterruptedError:
            self.errands.release(errand)
        except (BrokenWorkerError, ServiceError):
            raise  # The errand isn't at fault. It is taken up again when its lease lapses.
        except Exception as error:
            self.errands.fail(errand, describe(error))
        finally:
            self.errands_in_hand = outer
            self._end_step(demand)
        return True

    def _end_step(self, demand: Demand) -> None:
        began, self._step_began = self._step_began, time.monotonic()
        self._shares.charge(demand, self._step_began - began)

    def _give_way(self, errand: Errand, own: Demand, proceed: Callable[[], bool]) -> None:
        """Between an errand's steps, serve others until it is the errand's turn again."""
        self._end_step(own)
        while proceed():
            self._step_began = time.monotonic()
            with self.database.transaction() as connection:
                if not self.errands.renew(connection, errand):
                    break
            self._sweep()
            # Only a quick errand can run inside another, and only inside a long one.
            rivals = [
                each
                for each in self._demands()
                if each.lane is not None or each.priority < own.priority
            ]
            if (chosen := self._shares.choose([own, *rivals])) == own:
                return
            self._serve(chosen, proceed)
        raise _ErrandInterruptedError

    def _handle(self, claim: Claim) -> bool:
        """Whether the whole batch was dealt with."""
        started = time.perf_counter()
        try:
            calibration = self.artifacts.calibration(claim.calibration)
            outcomes = self.batches.score(calibration, claim.jobs, TURN_SECONDS / 3)
        except BrokenWorkerError:
            raise
        except PictomarkError as error:
            # Another worker may manage this exam, and this one the others.
            self.problem = str(error)
            self._avoided_until[claim.exam_id] = time.monotonic() + self.settings.lease_seconds
            log.error("batch_postponed", "{problem} The batch waits.", problem=self.problem)
            leases.release(self.database, claim.lease, claim.exam_id)
            return False
        self._avoided_until.pop(claim.exam_id, None)
        seconds = time.perf_counter() - started
        stored = self._store(claim, outcomes, seconds)
        for id_, reason in outcomes.items():
            if isinstance(reason, str):
                log.set_aside(id_, reason)
        log.info(
            "batch_scored",
            "Scored a batch of {size} in {seconds} s.",
            size=len(outcomes),
            seconds=round(seconds, 3),
            stored=stored,
            exam=claim.exam_id,
            run=claim.lane or None,
        )
        return len(outcomes) == len(claim.jobs)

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
