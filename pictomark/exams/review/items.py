"""A response as an examiner meets it: with its prompt, its result, and the state that they saw."""

import json
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from pictomark.db.dialects import AnySelect, among
from pictomark.db.tables import overrides, responses, results
from pictomark.entries import Outcome
from pictomark.errors import NotFoundError
from pictomark.exams.exam import Exam
from pictomark.exams.outcomes import current_outcomes, outcome
from pictomark.writers import name_in

_any_override = overrides.alias()


class ReviewItem(NamedTuple):
    id: int
    name: str
    prompt_id: int
    outcome: Outcome | None  # None until it is scored.
    picture: str | None  # The digest of the one that it was scored with.
    # It changes with each revision and each verdict, so it shows whether a page is out of date.
    state: str
    text: str
    candidate: str
    writer: str  # Their name, if the response came with it.
    mark_given: bool  # Whether an examiner typed the mark that counts.


def review_items(connection: Connection, exam: Exam, ids: Sequence[int]) -> list[ReviewItem]:
    """In the order given."""
    found = {
        row.id: ReviewItem(
            row.id,
            row.name,
            row.prompt_id,
            outcome(row) if row.record else None,
            row.picture,
            f"{row.revision}.{row.last_override or 0}",
            row.text,
            row.candidate or "",
            name_in(json.loads(row.other_columns or "{}")),
            bool(row.mark_given),
        )
        for row in connection.execute(_items().where(among(connection, responses.c.id, ids)))
        if row.exam_id == exam.id
    }
    return [found[id_] for id_ in ids if id_ in found]


def review_item(connection: Connection, exam: Exam, id_: int) -> ReviewItem:
    if found := review_items(connection, exam, [id_]):
        return found[0]
    raise NotFoundError("This exam has no such response. It may have been erased.")


@cache
def _items() -> AnySelect:
    last = select(func.max(_any_override.c.id)).where(
        _any_override.c.response_id == responses.c.id, _any_override.c.undone_at.is_(None)
    )
    return current_outcomes().add_columns(
        *responses.c["name", "exam_id", "prompt_id"],
        results.c.picture,
        overrides.c.mark_given,
        last.scalar_subquery().label("last_override"),
    )
