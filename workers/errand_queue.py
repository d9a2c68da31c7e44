"""Claiming errands under a lease. Only the lease's present holder can end one."""

import json
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, select, update

from pictomark.db.database import Database
from pictomark.db.dialects import clock, unexpired
from pictomark.db.review_tables import errands
from pictomark.db.tables import exams
from pictomark.exams.errands import QUICK_KINDS, UNFINISHED, ErrandKind, Json
from pictomark.exams.queueing import Priority
from pictomark.logs import event_log
from pictomark.workers.fair_share import Demand

MOST_ATTEMPTS = 3
KEPT_SECONDS = 60  # After it ends, for whoever asked to read it.
CRASHED = "Its worker crashed or hung each time."
log = event_log("queue")


class Errand(NamedTuple):
    id: int
    exam_id: int
    kind: ErrandKind
    input: Json


class ErrandQueue:
    def __init__(self, database: Database, lease_seconds: float, worker: str) -> None:
        self._database, self._lease_seconds, self._worker = database, lease_seconds, worker

    def demands(self) -> list[Demand]:
        wanted = select(errands.c.kind, exams.c.id, exams.c.organisation).distinct()
        with self._database.reading() as connection:
            rows = connection.execute(wanted.join_from(errands, exams).where(_free(connection)))
            return [
                Demand(Priority.AWAITED if kind in QUICK_KINDS else Priority.ERRAND, id_, its, None)
                for kind, id_, its in rows
            ]

    def claim(self, *, quick: bool, exam_id: int | None = None) -> Errand | None:
        """The oldest that is new, or whose lease has lapsed."""
        kinds = [kind.value for kind in ErrandKind if (kind in QUICK_KINDS) == quick]
        while True:
            with self._database.reading() as connection:  # Looking needn't hold up SQLite.
                free = _free(connection)
                oldest = select(errands.c.id).where(free, errands.c.kind.in_(kinds))
                if exam_id is not None:
                    oldest = oldest.where(errands.c.exam_id == exam_id)
                if (id_ := connection.scalar(oldest.order_by(errands.c.id).limit(1))) is None:
                    return None
            with self._database.transaction() as connection:
                taken = update(errands).where(errands.c.id == id_, free)
                taken = taken.values(
                    worker=self._worker,
                    leased_until=clock(connection) + self._lease_seconds,
                    attempts=errands.c.attempts + 1,
                )
                row = connection.execute(taken.returning(errands)).one_or_none()
            if row is None:  # Another worker was first.
                continue
            errand = Errand(row.id, row.exam_id, ErrandKind(row.kind), json.loads(row.input))
            if row.attempts <= MOST_ATTEMPTS:
                return errand
            self.fail(errand, CRASHED)

    def renew(self, connection: Connection, errand: Errand) -> bool:
        """Whether this worker still holds it."""
        return self._change(
            connection, errand, leased_until=clock(connection) + self._lease_seconds
        )

    def release(self, errand: Errand) -> None:
        """Hand it back, through no fault of its own."""
        with self._database.transaction() as connection:
            attempts = errands.c.attempts - 1
            self._change(connection, errand, worker=None, leased_until=0, attempts=attempts)

    def finish(self, errand: Errand, output: Json) -> None:
        self._end(errand, output=json.dumps(output))

    def fail(self, errand: Errand, why: str) -> None:
        log.error(
            "errand_failed", "A {kind} errand failed: {problem}", kind=errand.kind, problem=why
        )
        self._end(errand, failure=why)

    def _end(self, errand: Errand, **outcome: str) -> None:
        with self._database.transaction() as connection:
            expires_at = clock(connection) + KEPT_SECONDS
            self._change(connection, errand, worker=None, expires_at=expires_at, **outcome)

    def _change(self, connection: Connection, errand: Errand, **values: object) -> bool:
        held = update(errands).where(errands.c.id == errand.id, errands.c.worker == self._worker)
        return bool(connection.execute(held.values(values)).rowcount)


def _free(connection: Connection) -> ColumnElement[bool]:
    return UNFINISHED & ~unexpired(errands.c.leased_until, clock(connection))
