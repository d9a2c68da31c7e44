"""The responses whose decision a run changes, or a proposed calibration would."""

from typing import NamedTuple

from sqlalchemy import ColumnElement, select

from pictomark.db.dialects import AnyRow
from pictomark.db.review_tables import changes
from pictomark.db.tables import prompts, responses
from pictomark.exams.exam import Exam


class Change(NamedTuple):
    response: int
    was: str
    becomes: str


def changes_in_run(exam: Exam, run: int, after: int, size: int) -> list[AnyRow]:
    return _page(exam, changes.c.run_id == run, after, size)


def changes_proposed(exam: Exam, proposal: int, after: int, size: int) -> list[AnyRow]:
    return _page(exam, changes.c.proposal_id == proposal, after, size)


def _page(exam: Exam, whose: ColumnElement[bool], after: int, size: int) -> list[AnyRow]:
    first = select(changes).where(whose, changes.c.response_id > after)
    page = first.order_by(changes.c.response_id).limit(size).subquery()
    query = select(*responses.c["id", "name", "text"], prompts.c.name.label("prompt"))
    query = query.add_columns(page.c.was, page.c.becomes).select_from(
        page.join(responses, responses.c.id == page.c.response_id).join(prompts)
    )
    with exam.database.reading() as connection:
        rows = connection.execute(query.where(prompts.c.exam_id == exam.id))
        return sorted(rows, key=lambda row: row.id)
