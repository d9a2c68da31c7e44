"""Putting responses in the queue, from which the workers claim them."""

from collections.abc import Collection
from enum import IntEnum

from sqlalchemy import Connection, exists, func, insert, literal, select, update

from pictomark.db.dialects import AnySelect
from pictomark.db.tables import LIVE, jobs, responses
from pictomark.exams.exam import Exam, LockMode

FEW_RESPONSES, MOST_AWAITED = 5, 100  # In one request.
_ITS_JOB = jobs.c.response_id == responses.c.id
_FIRST_RESULT = (jobs.c.lane == LIVE) & jobs.c.failure.is_(None)


class Priority(IntEnum):
    """The lowest goes first. A job stores one of the first three."""

    AWAITED = 0  # Someone is waiting for it.
    FEW = 1  # It came alone, or nearly so, as a candidate's answers do.
    BULK = 2
    ERRAND = 3  # A long one, such as a fitting.
    RUN = 4

    @classmethod
    def of(cls, count: int, awaited: bool) -> "Priority":
        """For a request with that many responses. A large one is bulk, even if its sender waits."""
        if awaited and count <= MOST_AWAITED:
            return cls.AWAITED
        return cls.FEW if count <= FEW_RESPONSES else cls.BULK


def enqueue(
    connection: Connection,
    which: AnySelect,
    lane: int,
    now: float,
    priority: Priority = Priority.BULK,
) -> None:
    """`which` picks out responses, and has no columns."""
    size = func.length(responses.c.text) + func.length(responses.c.question)
    rows = which.add_columns(responses.c.id, responses.c.exam_id, literal(lane), size, literal(now))
    rows = rows.add_columns(literal(priority.value))
    names = ["response_id", "exam_id", "lane", "characters", "queued_at", "priority"]
    connection.execute(insert(jobs).from_select(names, rows))


def mark_awaited(exam: Exam, names: Collection[str]) -> None:
    """Someone has begun to wait for these responses, so they go first."""
    if (priority := Priority.of(len(names), awaited=True)) is not Priority.AWAITED:
        return
    with exam.database.reading() as connection:  # Looking needn't hold up SQLite.
        named = select(responses.c.id).where(exam.named_among(connection, names))
        behind = select(jobs.c.response_id).where(
            jobs.c.response_id.in_(named), _FIRST_RESULT, jobs.c.priority != priority.value
        )
        if not connection.scalar(behind.limit(1)):
            return
    with exam.lock(LockMode.SHARED) as connection:
        unlocked = jobs.c.response_id.in_(behind.with_for_update(skip_locked=True))
        connection.execute(update(jobs).where(unlocked).values(priority=priority.value))


def unscored_among(exam: Exam, names: Collection[str]) -> set[str]:
    """Those that still wait for their first result."""
    with exam.database.reading() as connection:
        named = select(responses.c.name).where(exam.named_among(connection, names))
        return set(connection.scalars(named.where(exists().where(_ITS_JOB, _FIRST_RESULT))))
