"""A thread that keeps a worker loop's leases and, for a worker, its place in the status."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event

from sqlalchemy import Connection, delete, func, select

from pictomark.db.database import Database
from pictomark.db.dialects import clock, unexpired, upsert
from pictomark.db.tables import workers
from pictomark.errors import ServiceError
from pictomark.exams.background import in_background
from pictomark.logs import event_log
from pictomark.workers import leases
from pictomark.workers.loop import WorkerLoop

MAX_SECONDS_BETWEEN = 5.0
HUNG = 70  # An exit status.
log = event_log("worker")


class Heartbeat:
    def __init__(self, loop: WorkerLoop, device: str | None) -> None:
        """With no device, the loop is a passing command's, and doesn't count as a worker."""
        self._loop, self._device = loop, device
        self.neighbours = 1  # The workers on this machine, this one included.

    @contextmanager
    def beating(self) -> Iterator[None]:
        stopped = Event()
        self._beat()
        try:
            with in_background(lambda: self._beat_until(stopped), stopped):
                yield
        finally:
            sign_off(self._loop.database, self._loop.name)

    def _beat_until(self, stopped: Event) -> None:
        settings = self._loop.settings
        while not stopped.wait(min(MAX_SECONDS_BETWEEN, settings.lease_seconds / 4)):
            if self._loop.seconds_on_step() > settings.batch_timeout_seconds:
                log.error("batch_hung", "A batch outlasted PICTOMARK_BATCH_TIMEOUT_SECONDS.")
                os._exit(HUNG)  # Nothing else can interrupt a network.
            with suppress(ServiceError):  # The loop reports it.
                self._beat()

    def _beat(self) -> None:
        with self._loop.database.transaction() as connection:
            if in_hand := self._loop.in_hand:
                leases.renew(connection, in_hand[0], self._loop.settings.lease_seconds)
            for errand in self._loop.errands_in_hand:
                self._loop.errands.renew(connection, errand)
            if self._device:
                self._sign_on(connection)

    def _sign_on(self, connection: Connection) -> None:
        now, host, loop = clock(connection), socket.gethostname(), self._loop
        fresh = {"alive_until": now + loop.settings.lease_seconds, "problem": loop.problem}
        lasting = {"name": loop.name, "host": host, "pid": os.getpid(), "device": self._device}
        row = upsert(connection, workers).values(**lasting, **fresh, started_at=now)
        connection.execute(row.on_conflict_do_update(index_elements=["name"], set_=fresh))
        here = select(func.count()).where(
            workers.c.host == host, unexpired(workers.c.alive_until, now)
        )
        self.neighbours = connection.scalar(here) or 1


def sign_off(database: Database, worker: str) -> None:
    """Whatever the worker still holds is taken up at once, and not when its lease would lapse."""
    with suppress(ServiceError), database.transaction() as connection:
        leases.expire(connection, worker)
        long_gone = workers.c.alive_until < clock(connection) - 3_600
        connection.execute(delete(workers).where((workers.c.name == worker) | long_gone))
