"""Reading what counts for each response: its current result, under any override."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from typing import NamedTuple

from sqlalchemy import select

from pictomark.calibration.decisions import Decision
from pictomark.db.dialects import AnyRow, AnySelect
from pictomark.db.tables import current_results, jobs, overrides, responses, results
from pictomark.entries import NO_COLUMNS, Entry, Outcome
from pictomark.exams.exam import Exam
from pictomark.scoring.results import Override, Response, Result

PAGE_SIZE = 5_000

# A row of these becomes an Outcome.
OUTCOME_COLUMNS = (
    *(responses.c[name] for name in ("id", "text", "question", "min_words")),
    *(responses.c[name] for name in ("candidate", "other_columns", "revision")),
    results.c.record,
    *(overrides.c[name] for name in ("decision", "mark", "examiner", "reason", "made_at")),
    overrides.c.calibration.label("overridden_under"),
)
CURRENT_RESULT = current_results.join(results, results.c.id == current_results.c.result_id)
OVERRIDING = overrides.c.id == current_results.c.override_id
# Every response, with the result and the override that count, where it has them.
WITH_OUTCOMES = (
    responses.outerjoin(current_results)
    .outerjoin(results, CURRENT_RESULT.onclause)
    .outerjoin(overrides, OVERRIDING)
)


def outcomes(exam: Exam) -> Iterator[Outcome]:
    """Of the responses that have a result, in the order of submission."""
    return (outcome(row) for page in pages(exam, current_outcomes()) for row in page if row.record)


class Progress(NamedTuple):
    """How far one response has come. It has an outcome, or a failure, or else it waits."""

    row: int
    response_id: str
    outcome: Outcome | None
    failure: str | None


def page_of_progress(exam: Exam, after: int, size: int) -> list[Progress]:
    """The responses submitted after the one in that row."""
    return list(map(_progress, _page(exam, _with_failures(), after, size)))


def progress_of(exam: Exam, names: Sequence[str]) -> list[Progress]:
    """In the order given, less any that the exam lacks."""
    with exam.database.reading() as connection:
        rows = connection.execute(_with_failures().where(exam.named_among(connection, names)))
        found = {each.response_id: each for each in map(_progress, rows)}
    return [found[name] for name in names if name in found]


def pages(exam: Exam, query: AnySelect, size: int = PAGE_SIZE) -> Iterator[list[AnyRow]]:
    """`query` selects from the responses, their id first."""
    after = 0
    while page := _page(exam, query, after, size):
        yield page
        after = page[-1][0]


def outcome(row: AnyRow) -> Outcome:
    _, text, question, min_words, candidate, columns, revision, stored, *overriding = row[:14]
    result = Result.from_json(stored)
    if revision > 1:
        result = replace(result, revision=revision)
    decision, mark, examiner, reason, made_at, calibration = overriding
    if decision:
        override = Override(
            examiner, reason, iso_time(made_at), calibration, result.decision, result.mark
        )
        result = replace(
            result, decision=Decision(decision), mark=as_typed(mark), override=override
        )
    response = Response(result.response_id, result.prompt_id, text, question, min_words)
    entry = Entry(response, candidate or "", json.loads(columns) if columns else NO_COLUMNS)
    return Outcome(entry, result)


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


def as_typed(mark: float | None) -> int | float | None:
    return int(mark) if mark is not None and mark % 1 == 0 else mark


@cache
def current_outcomes() -> AnySelect:
    return select(*OUTCOME_COLUMNS).select_from(WITH_OUTCOMES)


@cache
def _with_failures() -> AnySelect:
    return (
        current_outcomes()
        .add_columns(responses.c.name, jobs.c.failure)
        .outerjoin(jobs, jobs.c.response_id == responses.c.id)
    )


def _progress(row: AnyRow) -> Progress:
    if row.record:  # A run that failed on it leaves it its result.
        return Progress(row.id, row.name, outcome(row), None)
    return Progress(row.id, row.name, None, row.failure)


def _page(exam: Exam, query: AnySelect, after: int, size: int) -> list[AnyRow]:
    later = query.where(responses.c.exam_id == exam.id, responses.c.id > after)
    with exam.database.reading() as connection:
        return list(connection.execute(later.order_by(responses.c.id).limit(size)))
