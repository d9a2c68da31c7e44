"""Asking a worker for something other than a stored response's result."""

import json
import time
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, delete, insert, select

from pictomark.db.dialects import clock
from pictomark.db.review_tables import errands
from pictomark.errors import NotFoundError, ServiceError
from pictomark.exams.exam import Exam, LockMode

POLL_SECONDS = 0.02
START_SECONDS = 3  # How long a request waits for a worker to begin a quick errand.
FINISH_SECONDS = 60  # And how long in all, once one has.
UNFINISHED = errands.c.output.is_(None) & errands.c.failure.is_(None)
Json = dict[str, Any]


class ErrandKind(StrEnum):
    """Each has a function in `workers/errand_kinds.py`."""

    TRY = "try"
    SUMMARISE = "summarise"
    FIT = "fit"
    COMPARE = "compare"
    LEARN = "learn"


# Someone is waiting for these, so they go first, with the responses that someone waits for.
QUICK_KINDS = (ErrandKind.TRY, ErrandKind.SUMMARISE)


def add_errand(connection: Connection, exam: Exam, kind: ErrandKind, given: Json) -> int:
    # A quick one expires, in case its server dies before deleting it.
    expires_at = clock(connection) + FINISH_SECONDS + 1 if kind in QUICK_KINDS else None
    row = {"kind": kind.value, "input": json.dumps(given), "expires_at": expires_at}
    new = insert(errands).values(exam_id=exam.id, **row)
    return int(connection.execute(new.returning(errands.c.id)).scalar_one())


def take_output(exam: Exam, errand: int) -> Json | None:
    """Wait for a quick errand, and delete it whatever happens. None if no worker was free."""
    try:
        return _wait_for(exam, errand)
    finally:
        with exam.lock(LockMode.SHARED) as connection:
            connection.execute(delete(errands).where(errands.c.id == errand))


def _wait_for(exam: Exam, errand: int) -> Json | None:
    state = select(*errands.c["attempts", "output", "failure"]).where(errands.c.id == errand)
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
