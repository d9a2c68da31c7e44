"""Running a machine's workers, one for each GPU, and replacing any that dies."""

import multiprocessing
import os
import signal
import sys
import time
import uuid
from multiprocessing.connection import Connection, wait
from threading import Event, Thread

from pictomark.db.database import Database
from pictomark.errors import ServiceError
from pictomark.logs import configure_logs, describe, event_log
from pictomark.settings import QueueSettings
from pictomark.workers.heartbeat import sign_off

POLL_SECONDS = 0.2
PAUSE_AFTER_FAILED_START = 10
log = event_log("supervisor")
_spawning = multiprocessing.get_context("spawn")  # CUDA fails in a forked process.


class _Child:
    def __init__(self, settings: QueueSettings, slot: int, pause: float = 0) -> None:
        self.name, self.ready = uuid.uuid4().hex, False
        self.pipe, theirs = _spawning.Pipe(duplex=False)
        arguments = settings, self.name, slot, pause, theirs
        self.process = _spawning.Process(target=_run_worker, args=arguments)
        self.process.start()
        theirs.close()

    def report(self) -> int | str:
        """The number of GPUs that it saw once it is ready, or why it never will be."""
        try:
            said: int | str = self.pipe.recv()
        except EOFError:
            self.process.join()
            said = f"A worker ended with status {self.process.exitcode} as it started."
        self.pipe.close()
        self.ready = isinstance(said, int)
        return said


def supervise(database: Database, settings: QueueSettings, stopping: Event) -> None:
    """Until `stopping` is set. Then each worker finishes the batch in hand."""
    children = [_Child(settings, 0)]
    wanted = None  # Until the first worker has shown that one can start, and counted the GPUs.
    try:
        while not stopping.is_set():
            starting = [child.pipe for child in children if not child.pipe.closed]
            wait([*starting, *(child.process.sentinel for child in children)], POLL_SECONDS)
            for slot, child in enumerate(children):
                dead = not child.process.is_alive()
                if not child.pipe.closed and child.pipe.poll() and not stopping.is_set():
                    if isinstance(said := child.report(), int):
                        wanted = wanted or settings.processes or max(said, 1)
                    elif wanted is None:
                        raise ServiceError(said)
                    else:
                        log.error("worker_failed", "{problem} Trying again.", problem=said)
                if dead and not stopping.is_set():
                    children[slot] = _replace(database, settings, slot, child)
            children += [_Child(settings, slot) for slot in range(len(children), wanted or 0)]
    finally:
        for child in children:
            child.process.terminate()
        for child in children:
            child.process.join()
            sign_off(database, child.name)


def stop_on_signals() -> Event:
    stopping = Event()
    for stop in signal.SIGTERM, signal.SIGINT:
        signal.signal(stop, lambda *_: Thread(target=stopping.set).start())  # It takes a lock.
    return stopping


def _replace(database: Database, settings: QueueSettings, slot: int, dead: _Child) -> _Child:
    if dead.ready:
        message = "A worker ended with status {status}. Starting another."
        log.error("worker_died", message, status=dead.process.exitcode)
        sign_off(database, dead.name)
    return _Child(settings, slot, 0 if dead.ready else PAUSE_AFTER_FAILED_START)


def _run_worker(
    settings: QueueSettings, name: str, slot: int, pause: float, pipe: Connection
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    configure_logs(settings)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Celery prints there, past the logs.
    Thread(target=_stop_with_parent, daemon=True).start()
    time.sleep(pause)
    try:
        from pictomark.workers.worker import Worker

        worker = Worker(settings, name, slot)
        worker.run(on_ready=lambda: _say(pipe, worker.gpus))
    except Exception as error:
        problem = describe(error)
        if pipe.closed:
            log.error("worker_broken", "{problem}", problem=problem)
        else:
            _say(pipe, problem)
        sys.exit(1)


def _say(pipe: Connection, news: int | str) -> None:
    with pipe:
        pipe.send(news)


def _stop_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
