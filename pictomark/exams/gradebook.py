"""A stored exam's gradebook: whole for a file, or a part of it for a page."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from sqlalchemy import ColumnElement, exists, func, select

from pictomark.db.dialects import AnyRow, AnySelect, among
from pictomark.db.tables import LIVE, jobs, prompts, responses
from pictomark.exams.artifacts import ArtifactStore
from pictomark.exams.exam import Exam
from pictomark.exams.outcomes import current_outcomes, outcome, pages
from pictomark.exams.stats.overview import buckets_of, unscored_in
from pictomark.formats.gradebook.attempts import QuestionAttempt
from pictomark.formats.gradebook.book import CandidateRow, ExamGradebook, usual_number

CANDIDATES_IN_A_PAGE, MOST_SUMMARISED = 50, 2_000
_candidate = responses.c.candidate


class GradebookPage(NamedTuple):
    book: ExamGradebook
    rows: list[CandidateRow]
    next_response: int | None  # One of the candidate that the next page starts with.
    summarised: ExamGradebook
    sampled: int  # How many responses the summary is of, or 0 if it is of all.


def gradebook_of(exam: Exam, artifacts: ArtifactStore) -> ExamGradebook:
    """Ready to record the exam's outcomes."""
    return ExamGradebook(
        exam.name,
        lambda version: artifacts.calibration(version).scale_in_force,
        partial(_waiting, exam),
    )


def _waiting(exam: Exam) -> Iterator[tuple[str, str]]:
    """With those whose scoring failed."""
    unscored = select(jobs.c.response_id).where(jobs.c.exam_id == exam.id, jobs.c.lane == LIVE)
    query = select(responses.c.id, _candidate, prompts.c.name).join(prompts)
    for page in pages(exam, query.where(responses.c.id.in_(unscored), _candidate.is_not(None))):
        yield from ((row.candidate, row.name) for row in page)


def has_candidates(exam: Exam) -> bool:
    named = exists().where(responses.c.exam_id == exam.id, _candidate.is_not(None))
    with exam.database.reading() as connection:
        return bool(connection.scalar(select(named)))


def candidate_of(exam: Exam, response: int) -> str:
    its = select(_candidate).where(responses.c.exam_id == exam.id, responses.c.id == response)
    with exam.database.reading() as connection:
        return connection.scalar(its) or ""


def gradebook_page(exam: Exam, artifacts: ArtifactStore, start: str) -> GradebookPage:
    """From the candidate `start` on. However large the exam, few results are read."""
    large = buckets_of(exam).total() + unscored_in(exam) > MOST_SUMMARISED
    # The sum makes the database go by its index of candidates, and not through the whole exam.
    ours = (responses.c.exam_id + 0 if large else responses.c.exam_id) == exam.id
    named = select(_candidate).where(ours, _candidate >= start, _candidate.is_not(None))
    with exam.database.reading() as connection:
        listed = named.distinct().order_by(_candidate).limit(CANDIDATES_IN_A_PAGE + 1)
        names = list(connection.scalars(listed))
        shown, following = names[:CANDIDATES_IN_A_PAGE], names[CANDIDATES_IN_A_PAGE:]
        theirs = _responses(ours, among(connection, _candidate, shown), _candidate.is_not(None))
        book = _filled(exam, artifacts, connection.execute(theirs))
        first = select(responses.c.id).where(ours, _candidate.in_(following)).limit(1)
        next_response = connection.scalar(first) if following else None

        sample = list(connection.execute(_by_candidate(ours))) if large else []
        if len(sample) == MOST_SUMMARISED:  # Its last candidate may be cut short.
            sample = [row for row in sample if row.candidate != sample[-1].candidate]
        if not sample:
            earliest = _responses(responses.c.exam_id == exam.id).order_by(responses.c.id)
            sample = list(connection.execute(earliest.limit(MOST_SUMMARISED)))
    summarised = _filled(exam, artifacts, sample)
    rows = {row.candidate: row for row in book.rows(_usual_questions(exam))}
    in_order = [rows[name] for name in shown if name in rows]  # The database's, as pages are.
    return GradebookPage(book, in_order, next_response, summarised, len(sample) * large)


def _usual_questions(exam: Exam) -> int:
    """Counted over the whole exam, so that a page's totals are those of the files."""
    each = select(func.count(responses.c.prompt_id.distinct()).label("prompts"))
    each = each.where(responses.c.exam_id == exam.id, _candidate.is_not(None)).group_by(_candidate)
    number = each.subquery().c.prompts
    with exam.database.reading() as connection:
        counted = connection.execute(select(number, func.count()).group_by(number))
        return usual_number(dict(counted.all()))


def _responses(*conditions: ColumnElement[bool]) -> AnySelect:
    with_prompt = current_outcomes().join(prompts, prompts.c.id == responses.c.prompt_id)
    return with_prompt.add_columns(prompts.c.name.label("prompt")).where(*conditions)


def _by_candidate(ours: ColumnElement[bool]) -> AnySelect:
    return _responses(ours, _candidate.is_not(None)).order_by(_candidate).limit(MOST_SUMMARISED)


def _filled(exam: Exam, artifacts: ArtifactStore, rows: Iterable[AnyRow]) -> ExamGradebook:
    book = gradebook_of(exam, artifacts)
    for row in sorted(rows, key=lambda row: row.id):
        if row.record:
            book.add(QuestionAttempt.of(outcome(row), row.id))
        else:
            book.add(QuestionAttempt(row.candidate or "", row.prompt, row.id))
    return book
