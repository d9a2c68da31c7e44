"""A process that runs the networks for the console, so that the server's own stays light."""

import multiprocessing
import signal
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from threading import Lock
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

from pictomark.db.database import Database
from pictomark.errors import InputError, PictomarkError, ServiceError
from pictomark.exams.artifacts import ArtifactStore
from pictomark.logs import configure_logs, describe
from pictomark.settings import QueueSettings
from pictomark.workers.batches import BatchScorer
from pictomark.workers.dry_run import PAGE_SIZE

IDLE_SECONDS = 1_800  # After which it gives its memory back.
Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")
_spawning = multiprocessing.get_context("spawn")


class Bench(NamedTuple):
    """What a helper keeps from one task to the next."""

    artifacts: ArtifactStore
    batches: BatchScorer


class Helper:
    """It starts with its first task, and takes them one at a time."""

    def __init__(self, settings: QueueSettings) -> None:
        self._settings, self._tasks = settings, ThreadPoolExecutor(1)
        self._running: tuple[BaseProcess, Connection] | None = None
        self._starting, self._closed = Lock(), False

    def submit(
        self,
        task: Callable[Concatenate[Bench, Arguments], Answer],
        *arguments: Arguments.args,
        **options: Arguments.kwargs,
    ) -> Future[Answer]:
        return self._tasks.submit(self._ask, (task, arguments, options))

    def close(self) -> None:
        with self._starting:
            self._closed = True
            if self._running:
                self._running[0].kill()
        self._tasks.shutdown()
        self._forget()

    def _ask(self, http: object) -> Any:
        process, pipe = self._started()
        try:
            pipe.send(http)
            answer = pipe.recv()
        except (EOFError, OSError):
            process.join()
            status = process.exitcode
            self._forget()
            if status == 0:  # It had left for want of work.
                return self._ask(http)
            raise ServiceError(f"The console's helper ended with status {status}.") from None
        if isinstance(answer, PictomarkError):
            raise answer
        return answer

    def _started(self) -> tuple[BaseProcess, Connection]:
        with self._starting:
            if self._closed:
                raise ServiceError("The server is stopping.")
            if not self._running:
                ours, theirs = _spawning.Pipe()
                process = _spawning.Process(
                    target=_help, args=(self._settings, theirs), daemon=True
                )
                process.start()
                theirs.close()
                self._running = process, ours
            return self._running

    def _forget(self) -> None:
        with self._starting:
            if self._running:
                self._running[0].join()
                self._running[1].close()
            self._running = None


def _help(settings: QueueSettings, pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which then ends this.
    configure_logs(settings)
    with Database(settings) as database, suppress(EOFError, BrokenPipeError):
        artifacts = ArtifactStore(database, settings)
        bench = Bench(artifacts, BatchScorer(artifacts, PAGE_SIZE))
        while pipe.poll(IDLE_SECONDS):
            task, arguments, options = pipe.recv()
            try:
                answer = task(bench, *arguments, **options)
            except Exception as error:
                answer = (InputError if isinstance(error, InputError) else ServiceError)(
                    describe(error)
                )
            pipe.send(answer)
