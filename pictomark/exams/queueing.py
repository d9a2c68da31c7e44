"""Putting responses in the queue, from which the workers claim them."""

from sqlalchemy import Connection, func, insert, literal

from pictomark.db.dialects import AnySelect
from pictomark.db.tables import jobs, responses


def enqueue(connection: Connection, which: AnySelect, lane: int, now: float) -> None:
    """`which` picks out responses, and has no columns."""
    size = func.length(responses.c.text) + func.length(responses.c.question)
    rows = which.add_columns(responses.c.id, responses.c.exam_id, literal(lane), size, literal(now))
    names = ["response_id", "exam_id", "lane", "characters", "queued_at"]
    connection.execute(insert(jobs).from_select(names, rows))
