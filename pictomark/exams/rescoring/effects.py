"""What a run does to the decisions and marks that count."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from sqlalchemy import Connection, delete, func, insert, select, true, update

from pictomark.db.dialects import AnyRow
from pictomark.db.review_tables import changes
from pictomark.db.tables import current_results, jobs, overrides, prompts, responses, results, runs
from pictomark.entries import Outcome
from pictomark.exams.exam import Exam
from pictomark.exams.outcomes import OUTCOME_COLUMNS, OVERRIDING, as_typed, outcome, pages
from pictomark.exams.rescoring.reports import Move, Report, report_on
from pictomark.exams.stored_calibrations import Calibrations, calibrations_in
from pictomark.exams.verdict_marks import VERDICT_COLUMNS, mark_under
from pictomark.scoring.results import Result

_replaced = results.alias("replaced")
_MARK_CHANGES = results.c.mark.is_distinct_from(_replaced.c.mark)
_PAIRS = (
    responses.join(results)
    .join(_replaced, _replaced.c.id == results.c.replaces)
    .join(current_results)
)
_STORED = ("calibration", "record", "raw_scores")
_BEFORE = [_replaced.c[name].label(f"{name}_before") for name in ("decision", "mark", *_STORED)]
_AFTER = [results.c[name].label(f"{name}_after") for name in ("decision", *_STORED)]


@dataclass(frozen=True, kw_only=True)
class ChangedResult(Result):
    decision_before: str
    mark_before: str


def record_effect(connection: Connection, run: AnyRow) -> Report:
    """Store the run's report and its changed decisions, as things stand before it is published."""
    ours = select().select_from(_PAIRS.join(prompts).outerjoin(overrides, OVERRIDING))
    ours = ours.where(results.c.run_id == run.id, current_results.c.result_id == results.c.replaces)
    by_model = ours.where(current_results.c.override_id.is_(None))
    was, becomes = _replaced.c.decision, results.c.decision
    kinds = prompts.c.name, was, becomes, _MARK_CHANGES
    counted = connection.execute(by_model.add_columns(*kinds, func.count()).group_by(*kinds))
    moves = Counter({Move._make((*kind, False)): count for *kind, count in counted})
    decided = ours.where(current_results.c.override_id.is_not(None))
    decided = decided.add_columns(prompts.c.name, responses.c.text, *VERDICT_COLUMNS)
    calibrations = calibrations_in(connection)
    for row in connection.execute(decided.add_columns(was.label("was"), *_AFTER)).all():
        differs = _verdict_mark(row, calibrations, "after") != row.verdict_mark
        moves[Move(row.name, row.was, row.decision_after, differs, True)] += 1

    moved = by_model.add_columns(results.c.run_id, responses.c.id, was, becomes)
    names = ["run_id", "response_id", "was", "becomes"]
    connection.execute(delete(changes).where(changes.c.run_id == run.id))
    connection.execute(insert(changes).from_select(names, moved.where(was != becomes)))
    failed = select(func.count()).where(jobs.c.exam_id == run.exam_id, jobs.c.lane == run.id)
    report = report_on(connection, run.exam_id, moves.items(), connection.scalar(failed) or 0)
    connection.execute(
        update(runs).where(runs.c.id == run.id).values(report=report.model_dump_json())
    )
    return report


def changed_outcomes(exam: Exam, run: AnyRow) -> Iterator[Outcome]:
    """Those whose decision or mark the run changes, each with what it was before."""
    in_time = overrides.c.made_at <= run.published_at if run.published_at else true()
    query = select(*OUTCOME_COLUMNS, *VERDICT_COLUMNS, *_BEFORE, *_AFTER)
    query = query.select_from(_PAIRS.outerjoin(overrides, OVERRIDING & in_time)).where(
        results.c.run_id == run.id,
        results.c.revision == responses.c.revision,
        (results.c.decision != _replaced.c.decision) | _MARK_CHANGES | overrides.c.id.is_not(None),
    )
    for page in pages(exam, query):
        with exam.database.reading() as connection:
            calibrations = calibrations_in(connection)
            found = [_changed(row, calibrations) for row in page]
        yield from filter(None, found)


def _changed(row: AnyRow, calibrations: Calibrations) -> Outcome | None:
    entry, result = outcome(row)
    decision, mark = row.decision_before, row.mark_before
    if result.override:
        decision = row.verdict
        mark, new = (_verdict_mark(row, calibrations, when) for when in ("before", "after"))
        if mark == new:
            return None
        override = replace(result.override, calibration=row.calibration_after)
        result = replace(result, mark=as_typed(new), override=override)
    before = {"decision_before": decision, "mark_before": "" if mark is None else f"{mark:g}"}
    changed = ChangedResult(**vars(result), **before)
    return Outcome(entry._replace(columns={**entry.columns, **before}), changed)


def _verdict_mark(row: AnyRow, calibrations: Calibrations, when: str) -> float | None:
    version, record, raw_scores = (getattr(row, f"{name}_{when}") for name in _STORED)
    return mark_under(row, calibrations, calibrations(version), record, raw_scores)
