"""Claiming tasks under a lease. Only the lease's present holder can end one."""

import json
from typing import NamedTuple

from sqlalchemy import Connection, select, update

from pictomark.db.database import Database
from pictomark.db.dialects import clock
from pictomark.db.review_tables import tasks
from pictomark.exams.tasks import QUICK_KINDS, UNFINISHED, Json, TaskKind
from pictomark.logs import event_log

MOST_ATTEMPTS = 3
KEPT_SECONDS = 60  # After it ends, for whoever asked to read it.
CRASHED = "Its worker crashed or hung each time."
log = event_log("queue")


class Task(NamedTuple):
    id: int
    exam_id: int
    kind: TaskKind
    input: Json


class TaskQueue:
    def __init__(self, database: Database, lease_seconds: float, worker: str) -> None:
        self._database, self._lease_seconds, self._worker = database, lease_seconds, worker

    def claim(self, *, quick: bool) -> Task | None:
        """The oldest that is new, or whose lease has lapsed."""
        kinds = [kind.value for kind in TaskKind if (kind in QUICK_KINDS) == quick]
        while True:
            with self._database.reading() as connection:  # Looking needn't hold up SQLite.
                free = UNFINISHED & (tasks.c.leased_until < clock(connection))
                oldest = select(tasks.c.id).where(free, tasks.c.kind.in_(kinds))
                if (id_ := connection.scalar(oldest.order_by(tasks.c.id).limit(1))) is None:
                    return None
            with self._database.transaction() as connection:
                taken = update(tasks).where(tasks.c.id == id_, free)
                taken = taken.values(
                    worker=self._worker,
                    leased_until=clock(connection) + self._lease_seconds,
                    attempts=tasks.c.attempts + 1,
                )
                row = connection.execute(taken.returning(tasks)).one_or_none()
            if row is None:  # Another worker was first.
                continue
            task = Task(row.id, row.exam_id, TaskKind(row.kind), json.loads(row.input))
            if row.attempts <= MOST_ATTEMPTS:
                return task
            self.fail(task, CRASHED)

    def renew(self, connection: Connection, task: Task) -> bool:
        """Whether this worker still holds it."""
        return self._change(connection, task, leased_until=clock(connection) + self._lease_seconds)

    def release(self, task: Task) -> None:
        """Hand it back, through no fault of its own."""
        with self._database.transaction() as connection:
            attempts = tasks.c.attempts - 1
            self._change(connection, task, worker=None, leased_until=0, attempts=attempts)

    def finish(self, task: Task, output: Json) -> None:
        self._end(task, output=json.dumps(output))

    def fail(self, task: Task, why: str) -> None:
        log.error("task_failed", "A {kind} task failed: {problem}", kind=task.kind, problem=why)
        self._end(task, failure=why)

    def _end(self, task: Task, **outcome: str) -> None:
        with self._database.transaction() as connection:
            expires_at = clock(connection) + KEPT_SECONDS
            self._change(connection, task, worker=None, expires_at=expires_at, **outcome)

    def _change(self, connection: Connection, task: Task, **values: object) -> bool:
        held = update(tasks).where(tasks.c.id == task.id, tasks.c.worker == self._worker)
        return bool(connection.execute(held.values(values)).rowcount)
