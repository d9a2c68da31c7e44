"""Asking a worker for something other than a stored response's result."""

import json
import time
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, delete, insert, select

from pictomark.db.dialects import clock
from pictomark.db.review_tables import tasks
from pictomark.errors import NotFoundError, ServiceError
from pictomark.exams.exam import Exam, LockMode

POLL_SECONDS = 0.02
START_SECONDS = 3  # How long a request waits for a worker to begin a quick task.
FINISH_SECONDS = 60  # And how long in all, once one has.
UNFINISHED = tasks.c.output.is_(None) & tasks.c.failure.is_(None)
Json = dict[str, Any]


class TaskKind(StrEnum):
    """Each has a function in `workers/task_kinds.py`."""

    TRY = "try"
    FIT = "fit"


# Someone is waiting for these, so they go before all other work.
QUICK_KINDS = (TaskKind.TRY,)


def add_task(connection: Connection, exam: Exam, kind: TaskKind, given: Json) -> int:
    # A quick one expires, in case its server dies before deleting it.
    expires_at = clock(connection) + FINISH_SECONDS + 1 if kind in QUICK_KINDS else None
    row = {"kind": kind.value, "input": json.dumps(given), "expires_at": expires_at}
    new = insert(tasks).values(exam_id=exam.id, **row)
    return int(connection.execute(new.returning(tasks.c.id)).scalar_one())


def take_output(exam: Exam, task: int) -> Json | None:
    """Wait for a quick task, and delete it whatever happens. None if no worker was free."""
    try:
        return _wait_for(exam, task)
    finally:
        with exam.lock(LockMode.SHARED) as connection:
            connection.execute(delete(tasks).where(tasks.c.id == task))


def _wait_for(exam: Exam, task: int) -> Json | None:
    state = select(*tasks.c["attempts", "output", "failure"]).where(tasks.c.id == task)
    started = time.monotonic()
    while (waited := time.monotonic() - started) < FINISH_SECONDS:
        time.sleep(POLL_SECONDS)
        with exam.database.reading() as connection:
            row = connection.execute(state).one_or_none()
        if row is None:
            raise NotFoundError(f"The exam {exam.name!r} has been erased.")
        if row.failure:
            raise ServiceError(f"The worker couldn't do this: {row.failure}")
        if row.output:
            return dict(json.loads(row.output))
        if not row.attempts and waited > START_SECONDS:
            return None
    raise ServiceError(f"The worker didn't finish within {FINISH_SECONDS} seconds. Try again.")
