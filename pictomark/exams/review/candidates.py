"""Finding a candidate, and everything that they wrote."""

from typing import NamedTuple

from sqlalchemy import Connection, select, true

from pictomark.db.dialects import among
from pictomark.db.search_terms import OF_WRITER, terms_in
from pictomark.db.tables import responses
from pictomark.entries import require_name
from pictomark.errors import InputError
from pictomark.exams.exam import Exam
from pictomark.exams.review.items import ReviewItem, review_items
from pictomark.exams.stats.search_index import holding

MOST_MATCHES = 60


class Writer(NamedTuple):
    candidate: str  # Empty if the response came with a name and no candidate_id.
    name: str
    first: int  # A response of theirs.
    responses: int


def responses_by(connection: Connection, exam: Exam, *candidates: str) -> list[tuple[int, str]]:
    """Each one's id and candidate, in the order of submission."""
    # The exam is checked here, or the database might go through all of it in place of the index.
    theirs = select(*responses.c["id", "candidate", "exam_id"])
    theirs = theirs.where(responses.c.candidate.is_not(None))
    rows = connection.execute(theirs.where(among(connection, responses.c.candidate, candidates)))
    return sorted((id_, candidate) for id_, candidate, its in rows if its == exam.id)


def items_by(connection: Connection, exam: Exam, candidate: str) -> list[ReviewItem]:
    found = responses_by(connection, exam, *_as_name(candidate))
    return review_items(connection, exam, [id_ for id_, _ in found])


def writers_matching(connection: Connection, exam: Exam, search: str) -> list[Writer]:
    """The one with that very id, and then the first few whose id or name has all those words."""
    exact = [id_ for id_, _ in responses_by(connection, exam, *_as_name(search))[:1]]
    terms = terms_in(search, exam.id, OF_WRITER)
    alike = holding(connection, terms, lambda _: true(), 0, MOST_MATCHES, whole=True)
    firsts: dict[str | int, ReviewItem] = {}
    for item in review_items(connection, exam, exact + alike):
        firsts.setdefault(item.candidate or item.id, item)
    known = [each.candidate for each in firsts.values()]
    theirs = [candidate for _, candidate in responses_by(connection, exam, *known)]
    return [
        Writer(each.candidate, each.writer, each.id, theirs.count(each.candidate) or 1)
        for each in firsts.values()
    ]


def item_named(connection: Connection, exam: Exam, name: str) -> ReviewItem | None:
    ids = connection.scalars(
        select(responses.c.id).where(exam.named_among(connection, _as_name(name)))
    )
    return next(iter(review_items(connection, exam, ids.all())), None)


def _as_name(typed: str) -> list[str]:
    """Nothing, if no id could be like that."""
    try:
        require_name("id", typed)
    except InputError:
        return []
    return [typed]
