"""What the last search for copies found in a stored exam, frozen for scoring to use."""

from collections.abc import Collection, Iterator, Mapping

from sqlalchemy import Connection, delete, exists, func, or_, select, update

from pictomark.copies.pairs import CopyFinding, Match, MatchingPair, Side, listed_matches
from pictomark.db.cohort_tables import copy_findings, copy_matches
from pictomark.db.dialects import AnySelect, among, insert_many
from pictomark.db.tables import current_results, prompts, responses, results
from pictomark.exams.exam import Exam
from pictomark.exams.outcomes import CURRENT_RESULT
from pictomark.scoring.advisories.copying import Overlap

PAGE_SIZE = 1_000
# A response's label, in any query on the responses.
FINDING_IN_FORCE = func.coalesce(
    select(copy_findings.c.in_force)
    .where(copy_findings.c.response_id == responses.c.id)
    .where(copy_findings.c.revision == responses.c.revision)
    .correlate(responses)
    .scalar_subquery(),
    "",
)
Revisions = Mapping[int, int]  # By row, where the search read any but the first.


def changed_findings(
    connection: Connection, exam_id: int, findings: Collection[CopyFinding], revisions: Revisions
) -> dict[int, str]:
    """The labels that differ from the last search's. An empty one withdraws a finding."""
    stored = connection.execute(select(copy_findings).filter_by(exam_id=exam_id))
    old = {r.response_id: r.found for r in stored if r.revision == revisions.get(r.response_id, 1)}
    new = dict.fromkeys(old, "") | {each.key: each.label for each in findings}
    return {key: label for key, label in new.items() if label != old.get(key)}


def store_findings(
    connection: Connection, exam_id: int, findings: Collection[CopyFinding], revisions: Revisions
) -> int:
    """Return how many have changed. What a person has undone stays undone until it changes."""
    changed = changed_findings(connection, exam_id, findings, revisions)
    connection.execute(
        delete(copy_findings).where(among(connection, copy_findings.c.response_id, changed))
    )
    rows = ((key, exam_id, revisions.get(key, 1), label, label) for key, label in changed.items())
    insert_many(connection, copy_findings, copy_findings.c.keys(), rows)

    connection.execute(delete(copy_matches).filter_by(exam_id=exam_id))
    listed = set(listed_matches(findings))

    def row(key: int, match: Match) -> tuple[object, ...]:
        read = revisions.get(key, 1), revisions.get(match.other, 1)
        return key, match.other, exam_id, *read, match.overlap.value, (key, match) in listed

    matches = (row(key, match) for key, its in findings for match in its)
    insert_many(connection, copy_matches, copy_matches.c.keys(), matches)
    return len(changed)


def keep_published_findings(connection: Connection, exam_id: int) -> None:
    """Only what the current results say stays in force."""
    theirs = current_results.c.response_id == copy_findings.c.response_id
    published = select(results.c.copies).select_from(CURRENT_RESULT).where(theirs).scalar_subquery()
    ours = update(copy_findings).filter_by(exam_id=exam_id)
    connection.execute(ours.values(in_force=func.coalesce(published, copy_findings.c.in_force)))


def bring_back_findings(connection: Connection, exam_id: int) -> None:
    ours = update(copy_findings).filter_by(exam_id=exam_id)
    connection.execute(ours.values(in_force=copy_findings.c.found))


def responses_searched(connection: Connection, exam_id: int, run: int) -> int | None:
    """None if the run has scored anything again for another reason than a finding."""
    before = results.alias()
    changed = or_(*(results.c[n] != before.c[n] for n in ("calibration", "picture", "settings")))
    otherwise = exists().where(results.c.run_id == run, before.c.id == results.c.replaces, changed)
    if connection.scalar(select(otherwise)):
        return None
    return connection.scalar(select(func.count()).where(responses.c.exam_id == exam_id))


def count_findings(exam: Exam) -> int:
    current = copy_findings.c.revision == responses.c.revision
    count = select(func.count()).select_from(copy_findings.join(responses)).where(current)
    with exam.database.reading() as connection:
        found = count.where(copy_findings.c.exam_id == exam.id, copy_findings.c.found != "")
        return connection.scalar(found) or 0


def all_pairs(exam: Exam) -> Iterator[MatchingPair]:
    after = 0
    while page := page_of_pairs(exam, after, PAGE_SIZE):
        yield from page
        after = page[-1].left.key


def page_of_pairs(exam: Exam, after: int, size: int) -> list[MatchingPair]:
    """The listed pairs of the next `size` responses that have any."""
    later = _matches(exam).where(copy_matches.c.listed, copy_matches.c.response_id > after)
    first = later.with_only_columns(copy_matches.c.response_id).distinct()
    with exam.database.reading() as connection:
        keys = connection.scalars(first.order_by(copy_matches.c.response_id).limit(size)).all()
        return _pairs(connection, later.where(among(connection, copy_matches.c.response_id, keys)))


def pairs_of(exam: Exam, response_id: str) -> list[MatchingPair]:
    with exam.database.reading() as connection:
        its = copy_matches.c.response_id == exam.response(connection, response_id).id
        return _pairs(connection, _matches(exam).where(its))


def _matches(exam: Exam) -> AnySelect:
    """Those of which neither response has been revised since."""
    query = select(copy_matches.c.overlap).select_from(copy_matches).filter_by(exam_id=exam.id)
    for key, revision in ("response_id", "revision"), ("other_id", "other_revision"):
        side, prompt = responses.alias(), prompts.alias()
        same = (side.c.id == copy_matches.c[key]) & (side.c.revision == copy_matches.c[revision])
        query = query.join(side, same).join(prompt, prompt.c.id == side.c.prompt_id)
        candidate = func.coalesce(side.c.candidate, "")
        query = query.add_columns(
            side.c.id, side.c.name, candidate, prompt.c.name, side.c.text, side.c.question
        )
    return query


def _pairs(connection: Connection, query: AnySelect) -> list[MatchingPair]:
    rows = connection.execute(query.order_by(*copy_matches.primary_key))
    size = len(Side._fields)
    return [
        MatchingPair(Overlap(overlap), Side(*sides[:size]), Side(*sides[size:]))
        for overlap, *sides in rows
    ]
