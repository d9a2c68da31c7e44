"""Keeping each verdict's mark in step with its response's result.

A typed mark is converted to the result's scale. Any other is worked out again from that result.
"""

from contextlib import suppress

from sqlalchemy import ColumnElement, Connection, bindparam, func, select, update

from pictomark.calibration.calibration import Calibration
from pictomark.calibration.decisions import Decision
from pictomark.db.dialects import AnyRow, among
from pictomark.db.tables import current_results, overrides, responses, results
from pictomark.errors import InputError
from pictomark.exams.outcomes import CURRENT_RESULT, OVERRIDING
from pictomark.exams.overrides import untyped_mark
from pictomark.exams.stats.counting import recounting
from pictomark.exams.stored_calibrations import Calibrations, calibrations_in

# What `mark_under` needs of a row, besides the response's text.
VERDICT_COLUMNS = (
    overrides.c.decision.label("verdict"),
    overrides.c.mark.label("verdict_mark"),
    overrides.c.mark_given,
    func.coalesce(overrides.c.first_mark, overrides.c.mark).label("given_mark"),
    func.coalesce(overrides.c.first_calibration, overrides.c.calibration).label("given_under"),
)


def mark_under(
    row: AnyRow, calibrations: Calibrations, calibration: Calibration, record: str, raw_scores: str
) -> float | None:
    """Of the row's verdict, beside a stored result that was made with `calibration`."""
    if row.given_mark is None:
        return None
    if not row.mark_given:
        with suppress(InputError):  # The model can no longer score it, so the mark stays.
            return untyped_mark(Decision(row.verdict), calibration, row.text, record, raw_scores)
    given_on = calibrations(row.given_under).scale_in_force
    return calibration.scale_in_force.converted(row.given_mark, given_on)


def follow_results(connection: Connection, exam_id: int, which: ColumnElement[bool]) -> None:
    """After the responses that `which` picks out have had another result, or verdict, put back."""
    joined = CURRENT_RESULT.join(overrides, OVERRIDING)
    joined = joined.join(responses, responses.c.id == current_results.c.response_id)
    query = select(overrides.c.id, overrides.c.response_id, responses.c.text, *VERDICT_COLUMNS)
    query = query.add_columns(*results.c["calibration", "record", "raw_scores"])
    query = query.add_columns(overrides.c.calibration.label("counted_under"))
    calibrations, changed = calibrations_in(connection), {}
    for row in connection.execute(query.select_from(joined).where(which)).all():
        calibration = calibrations(row.calibration)
        mark = mark_under(row, calibrations, calibration, row.record, row.raw_scores)
        same_scale = calibration.scale_in_force == calibrations(row.given_under).scale_in_force
        moved = mark != row.given_mark or not same_scale
        under = row.calibration if moved else row.given_under
        if (mark, under) != (row.verdict_mark, row.counted_under):
            changed[row.response_id] = {
                "row": row.id,
                "mark": mark,
                "calibration": under,
                "first_mark": row.given_mark if moved else None,
                "first_calibration": row.given_under if moved else None,
            }
    if changed:
        with recounting(connection, exam_id, among(connection, responses.c.id, changed)):
            its_own = update(overrides).where(overrides.c.id == bindparam("row"))
            connection.execute(its_own, list(changed.values()))
