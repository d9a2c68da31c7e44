"""A Celery worker: woken by a message, it scores batches until none is left."""

import os
import signal
import time
import warnings
from collections.abc import Callable
from threading import Event, Thread

from celery.worker import state

from pictomark.calibration.calibration import Calibration
from pictomark.db.database import Database
from pictomark.errors import ServiceError
from pictomark.exams.rescoring.nights import start_night
from pictomark.logs import describe, event_log
from pictomark.settings import SHIPPED_MODEL, QueueSettings
from pictomark.workers.broker import NIGHT_TASK, WAKE_TASK, celery_app
from pictomark.workers.hardware import give_back_memory, share_cores, take_gpu
from pictomark.workers.heartbeat import Heartbeat
from pictomark.workers.loop import SWEEP_SECONDS, WorkerLoop
from pictomark.workers.scorers import try_out

BROKEN = 71  # An exit status.
TIDYING_SECONDS = 3
log = event_log("worker")


class Worker:
    def __init__(self, settings: QueueSettings, name: str, slot: int) -> None:
        """Whatever would fail on every batch fails here, where no response is blamed for it."""
        self._device, self.gpus = take_gpu(slot)
        self._loop = WorkerLoop(Database(settings), settings, name)
        self._heartbeat = Heartbeat(self._loop, self._device)
        scorer = self._loop.batches.scorers.of(Calibration.load(SHIPPED_MODEL))
        if second := scorer.second_reader:
            second.read([""])  # No response should wait for it to load.
        try_out(scorer)
        self._second_reader = second is not None
        self._app = celery_app(settings)
        self._stopped = Event()
        self._outage = ""
        self._next_tidying = 0.0

    def run(self, on_ready: Callable[[], None]) -> None:
        """Work until SIGTERM or Ctrl-C, and finish the batch in hand."""
        # In a container, Celery would recommend an option that our command line lacks.
        warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")
        self._app.task(name=WAKE_TASK, shared=False)(self._task(self._work))
        self._app.task(name=NIGHT_TASK, shared=False)(self._task(self._start_night))
        # The solo pool forks nothing, which CUDA needs. Our supervisor replaces dead ones.
        celery = self._app.Worker(
            pool="solo", concurrency=1, quiet=True, without_mingle=True, without_gossip=True,
            without_heartbeat=True, hostname=self._loop.name,
        )  # fmt: skip
        for stop in signal.SIGTERM, signal.SIGINT:  # Until Celery sets its own handlers.
            signal.signal(stop, lambda *_: setattr(state, "should_stop", 0))
        with self._heartbeat.beating():
            sweeper = Thread(target=self._sweep, daemon=True)
            sweeper.start()
            log.info(
                "worker_ready",
                "Worker ready on {device}.",
                device=self._device,
                second_reader=self._second_reader,
            )
            on_ready()
            try:
                celery.start()
            finally:
                self._stopped.set()
                sweeper.join()
        log.info("worker_stopped", "Worker stopped.")

    def _sweep(self) -> None:
        """Take up the work whose message or worker was lost. It needs no broker."""
        work = self._task(self._work)
        while not self._stopped.wait(SWEEP_SECONDS):
            if not self._loop.busy.locked():
                work()

    def _work(self) -> None:
        self._loop.work(self._proceed)

    def _start_night(self, night: str, max_changed: float) -> None:
        start_night(self._loop.database, night, max_changed)

    def _proceed(self) -> bool:
        share_cores(self._heartbeat.neighbours)
        if time.monotonic() > self._next_tidying:
            give_back_memory()
            self._next_tidying = time.monotonic() + TIDYING_SECONDS
        return state.should_stop is None and not self._stopped.is_set()

    def _task(self, deed: Callable[..., None]) -> Callable[..., None]:
        """No error reaches Celery, which would log its message."""

        def task(*arguments: object) -> None:
            try:
                deed(*arguments)
                self._outage = ""
            except ServiceError as error:
                if self._outage != str(error):
                    log.error("outage", "{problem} Trying again.", problem=str(error))
                self._outage = str(error)
            except Exception as error:
                problem = describe(error)
                log.error(
                    "worker_broken", "This worker must start again: {problem}", problem=problem
                )
                os._exit(BROKEN)

        return task
