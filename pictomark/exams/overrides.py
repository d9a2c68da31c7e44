"""An examiner's verdict on a response, which outlives any re-scoring of the same text."""

from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import Connection, insert, select, update

from pictomark.calibration.calibration import Calibration
from pictomark.calibration.decisions import Decision
from pictomark.db.dialects import AnyRow, clock
from pictomark.db.tables import current_results, overrides, responses, results
from pictomark.entries import require_name
from pictomark.errors import ConflictError, InputError
from pictomark.exams.artifacts import ArtifactStore
from pictomark.exams.delivery.outbox import Event, announce
from pictomark.exams.exam import Exam, LockMode
from pictomark.exams.outcomes import CURRENT_RESULT
from pictomark.exams.stats.counting import recounting
from pictomark.scoring.deciding import Decider, RawScores
from pictomark.scoring.results import Result

MAX_REASON_LENGTH = 5_000


class Origin(StrEnum):
    """How an examiner came upon a response."""

    FLAGGED = "flagged"
    RANDOM = "random"
    DOUBTFUL = "doubtful"  # Added to the sample for lying near a threshold.
    BROWSING = "browsing"


class Provenance(NamedTuple):
    examiner: str
    reason: str
    origin: str | None = None
    person_id: int | None = None


def override(
    artifacts: ArtifactStore,
    exam: Exam,
    response_id: str,
    decision: Decision | None,
    mark: float | None = None,
    *,
    examiner: str,
    reason: str,
) -> None:
    """No decision withdraws the override. No mark takes the one that goes with the decision."""
    with exam.lock(LockMode.ADDING) as connection:
        provenance = Provenance(examiner, reason)
        record_override(connection, artifacts, exam, response_id, decision, mark, provenance)


def record_override(
    connection: Connection,
    artifacts: ArtifactStore,
    exam: Exam,
    response_id: str,
    decision: Decision | None,
    mark: float | None,
    provenance: Provenance,
) -> None:
    """As `override`, for one who already holds the exam's ADDING lock."""
    require_name("examiner's name", provenance.examiner)
    if not provenance.reason.strip() or len(provenance.reason) > MAX_REASON_LENGTH:
        raise InputError(f"Give a reason, in at most {MAX_REASON_LENGTH:,} characters.")
    if mark is not None and decision is None:
        raise InputError("A mark needs a verdict.")
    response = exam.response(connection, response_id)
    its_own = current_results.c.response_id == response.id
    current = (
        select(results, current_results.c.override_id).select_from(CURRENT_RESULT).where(its_own)
    )
    if (result := connection.execute(current).one_or_none()) is None:
        raise ConflictError(
            f"The response {response_id!r} has no result yet, so it can't have a verdict."
        )
    if decision is None and result.override_id is None:
        raise ConflictError(f"The response {response_id!r} has no verdict to withdraw.")
    calibration, mark_given = artifacts.calibration(result.calibration), mark is not None
    if mark is not None:
        _require_on_scale(mark, calibration)
    elif decision:
        mark = untyped_mark(decision, calibration, response.text, result.record, result.raw_scores)
    row = {"response_id": response.id, "revision": response.revision, "decision": decision}
    row |= {"mark": mark, "mark_given": mark_given, "calibration": result.calibration}
    new = insert(overrides).values(**row, **provenance._asdict(), made_at=clock(connection))
    made = connection.execute(new.returning(overrides.c.id)).scalar_one()
    with recounting(connection, exam.id, responses.c.id == response.id):
        _let_count(connection, exam, response.id, made if decision else None)


def undo_override(connection: Connection, exam: Exam, latest: AnyRow) -> None:
    """What counted before it counts again, under its own examiner's name. Hold the ADDING lock."""
    undone = update(overrides).where(overrides.c.id == latest.id)
    connection.execute(undone.values(undone_at=clock(connection)))
    earlier = select(overrides).filter_by(
        response_id=latest.response_id, revision=latest.revision, undone_at=None
    )
    before = connection.execute(earlier.order_by(overrides.c.id.desc())).first()
    with recounting(connection, exam.id, responses.c.id == latest.response_id):
        counting = before.id if before and before.decision else None
        _let_count(connection, exam, latest.response_id, counting)


def _let_count(connection: Connection, exam: Exam, response: int, override_id: int | None) -> None:
    its_own = current_results.c.response_id == response
    connection.execute(update(current_results).where(its_own).values(override_id=override_id))
    changed = select(current_results.c.response_id).where(its_own)
    announce(connection, exam.id, Event.OVERRIDDEN, changed)


def range_of_marks(calibration: Calibration) -> tuple[float, float]:
    return calibration.scale_in_force.lowest, calibration.scale_in_force.highest


def _require_on_scale(mark: float, calibration: Calibration) -> None:
    low, high = range_of_marks(calibration)
    if not low <= mark <= high:
        raise InputError(f"This exam's marks run from {low:g} to {high:g}.")


def untyped_mark(
    decision: Decision, calibration: Calibration, text: str, record: str, raw_scores: str
) -> float | None:
    """The mark that goes with a decision, from a stored result."""
    if decision == (result := Result.from_json(record)).decision:
        return result.mark
    if decision is Decision.UNSCORABLE:
        return None
    return mark_for(decision, calibration, text, result, RawScores.from_json(raw_scores))


def mark_for(
    decision: Decision, calibration: Calibration, text: str, result: Result, raw: RawScores
) -> float:
    """The model's mark, had it been as sure as the examiner is."""
    decider = Decider(calibration)
    if decision is Decision.OFF_TOPIC:
        return calibration.scale[0]
    if result.relevance is None:
        raise InputError("Pictomark couldn't score this response, so give its mark too.")
    return decider.mark_as_decided(decision, result, raw)
