"""Putting responses in the queue, from which the workers claim them."""

from collections.abc import Collection

from sqlalchemy import Connection, exists, func, insert, literal, select

from pictomark.db.dialects import AnySelect
from pictomark.db.tables import LIVE, jobs, responses
from pictomark.exams.exam import Exam

_ITS_JOB = jobs.c.response_id == responses.c.id
_FIRST_RESULT = (jobs.c.lane == LIVE) & jobs.c.failure.is_(None)


def enqueue(connection: Connection, which: AnySelect, lane: int, now: float) -> None:
    """`which` picks out responses, and has no columns."""
    size = func.length(responses.c.text) + func.length(responses.c.question)
    rows = which.add_columns(responses.c.id, responses.c.exam_id, literal(lane), size, literal(now))
    names = ["response_id", "exam_id", "lane", "characters", "queued_at"]
    connection.execute(insert(jobs).from_select(names, rows))


def unscored_among(exam: Exam, names: Collection[str]) -> set[str]:
    """Those that still wait for their first result."""
    with exam.database.reading() as connection:
        named = select(responses.c.name).where(exam.named_among(connection, names))
        return set(connection.scalars(named.where(exists().where(_ITS_JOB, _FIRST_RESULT))))
