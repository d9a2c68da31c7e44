"""Reading what counts for each response: its current result, under any override."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime

from sqlalchemy import select

from scoring.results import Record, Response
from workers.entries import NO_COLUMNS, Entry, Outcome
from workers.exams import Exam
from workers.store.dialects import AnyRow, AnySelect
from workers.store.tables import overrides, responses, results, standings

PAGE_SIZE = 5_000

# A row of these becomes an Outcome.
OUTCOME_COLUMNS = (
    *(responses.c[name] for name in ("id", "text", "question", "min_words")),
    *(responses.c[name] for name in ("candidate", "other_columns", "revision")),
    results.c.record,
    *(overrides.c[name] for name in ("decision", "mark", "examiner", "reason", "made_at")),
)
STANDING = standings.join(results, results.c.id == standings.c.result_id)
OVERRIDING = overrides.c.id == standings.c.override_id


def outcomes(exam: Exam) -> Iterator[Outcome]:
    """Of the responses that have a result, in the order of submission."""
    return (outcome(row) for page in pages(exam, _current()) for row in page if row.record)


def page_of_outcomes(exam: Exam, after: int, size: int) -> list[Outcome]:
    return [outcome(row) for row in _page(exam, _current(), after, size) if row.record]


def pages(exam: Exam, query: AnySelect, size: int = PAGE_SIZE) -> Iterator[list[AnyRow]]:
    """`query` selects from the responses, their id first."""
    after = 0
    while page := _page(exam, query, after, size):
        yield page
        after = page[-1][0]


def outcome(row: AnyRow) -> Outcome:
    _, text, question, min_words, candidate, columns, revision, stored, *override = row[:13]
    record: Record = json.loads(stored)
    if revision > 1:
        record["revision"] = revision
    decision, mark, examiner, reason, made_at = override
    if decision:
        by_model = {"model_decision": record["decision"], "model_mark": record["mark"]}
        why = {"examiner": examiner, "reason": reason, "at": iso_time(made_at)}
        record |= {"decision": decision, "mark": as_typed(mark), "override": why | by_model}
    response = Response(record["response_id"], record["prompt_id"], text, question, min_words)
    entry = Entry(response, candidate or "", json.loads(columns) if columns else NO_COLUMNS)
    return Outcome(entry, record)


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


def as_typed(mark: float | None) -> int | float | None:
    return int(mark) if mark is not None and mark.is_integer() else mark


def _current() -> AnySelect:
    joined = responses.outerjoin(standings).outerjoin(results, STANDING.onclause)
    return select(*OUTCOME_COLUMNS).select_from(joined.outerjoin(overrides, OVERRIDING))


def _page(exam: Exam, query: AnySelect, after: int, size: int) -> list[AnyRow]:
    later = query.where(responses.c.exam_id == exam.id, responses.c.id > after)
    with exam.database.reading() as connection:
        return list(connection.execute(later.order_by(responses.c.id).limit(size)))
