"""An examiner's verdict on a response, which outlives any re-scoring of the same text."""

import json

from sqlalchemy import insert, select, update

from calibration.calibration import Calibration
from calibration.decisions import Decision
from encoders.errors import ConflictError, InputError
from scoring.verdicts import Grounds, Verdicts
from workers.delivery.outbox import Event, announce
from workers.entries import require_name
from workers.exams import Exam, Turn
from workers.library import Library
from workers.outcomes import STANDING
from workers.store.dialects import clock
from workers.store.tables import overrides, results, standings

MAX_REASON_LENGTH = 5_000


def override(
    library: Library,
    exam: Exam,
    response_id: str,
    decision: Decision | None,
    mark: float | None = None,
    *,
    examiner: str,
    reason: str,
) -> None:
    """No decision withdraws the override. No mark takes the one that goes with the decision."""
    require_name("examiner's name", examiner)
    if not reason.strip() or len(reason) > MAX_REASON_LENGTH:
        raise InputError(f"Give a reason, in at most {MAX_REASON_LENGTH:,} characters.")
    if mark is not None and decision in (None, Decision.UNSCORABLE):
        raise InputError("A mark needs a decision other than unscorable.")
    with exam.turn(Turn.ADDING) as connection:
        response = exam.response(connection, response_id)
        its_own = standings.c.response_id == response.id
        current = select(results, standings.c.override_id).select_from(STANDING).where(its_own)
        if (result := connection.execute(current).one_or_none()) is None:
            raise ConflictError(f"The response {response_id!r} has no result yet to override.")
        if decision is None and result.override_id is None:
            raise ConflictError(f"The response {response_id!r} has no override to withdraw.")
        calibration = library.calibration(result.calibration)
        if mark is not None:
            _require_on_scale(mark, calibration)
        elif decision == result.decision:
            mark = result.mark
        elif decision and decision is not Decision.UNSCORABLE:
            mark = mark_for(decision, calibration, response.text, result.record, result.grounds)
        row = {"response_id": response.id, "revision": response.revision, "decision": decision}
        row |= {"mark": mark, "calibration": result.calibration, "made_at": clock(connection)}
        new = insert(overrides).values(**row, examiner=examiner, reason=reason)
        made = connection.execute(new.returning(overrides.c.id)).scalar_one()
        connection.execute(update(standings).where(its_own).values(override_id=decision and made))
        announce(
            connection, exam.id, Event.OVERRIDDEN, select(standings.c.response_id).where(its_own)
        )


def _require_on_scale(mark: float, calibration: Calibration) -> None:
    levels = calibration.marker.levels if calibration.marker else ()
    low, high = min(*calibration.scale, *levels), max(*calibration.scale, *levels)
    if not low <= mark <= high:
        raise InputError(f"This exam's marks run from {low:g} to {high:g}.")


def mark_for(
    decision: Decision, calibration: Calibration, text: str, record: str, stored: str
) -> float:
    """The model's mark, had it been as sure as the examiner is."""
    verdicts, result = Verdicts(calibration), json.loads(record)
    if decision is Decision.OFF_TOPIC:
        return calibration.scale[0]
    if result["relevance"] is None:
        raise InputError("The model couldn't score this response, so give its mark too.")
    grounds = Grounds.from_json(stored)
    _, flagged = verdicts.words.judge(text, grounds.words, off_topic=False)
    relevance = 1 if decision is Decision.ON_TOPIC else result["relevance"]
    # As for a doubted answer, that is never the mark for being off topic.
    share = flagged / len(result["sentences"])
    return verdicts.mark(Decision.REVIEW, relevance, share, grounds.estimate)
