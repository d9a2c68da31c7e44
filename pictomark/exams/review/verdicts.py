"""An examiner's verdict from the console. It is an override, and a label for calibration."""

from typing import NamedTuple

from sqlalchemy import Connection, select

from pictomark.accounts.people import Person
from pictomark.calibration.decisions import Decision
from pictomark.db.dialects import AnyRow, clock
from pictomark.db.review_tables import samples
from pictomark.db.tables import current_results, overrides, responses
from pictomark.errors import ConflictError
from pictomark.exams.artifacts import ArtifactStore
from pictomark.exams.exam import Exam, LockMode
from pictomark.exams.overrides import MAX_REASON_LENGTH, Origin, Provenance, record_override
from pictomark.exams.review.browsing import SAMPLE, Selection
from pictomark.exams.review.items import ReviewItem, review_item
from pictomark.exams.stats.buckets import FLAGS

UNDOABLE_HOURS = 12


class Verdict(NamedTuple):
    decision: Decision | None  # None lets the model's result count again.
    mark: float | None = None
    note: str = ""


def give_verdict(
    artifacts: ArtifactStore,
    selection: Selection,
    person: Person,
    response: int,
    verdict: Verdict,
    *,
    seen: str,
) -> None:
    """`seen` is the state of the item that was on their screen."""
    exam = selection.exam
    with exam.lock(LockMode.ADDING) as connection:
        item = review_item(connection, exam, response)
        if item.state != seen:
            raise ConflictError(_overtaken(item, seen))
        result = item.outcome.result if item.outcome else None
        by_model = result and result.model_decision
        drawn = select(samples.c.at_random).where(samples.c.response_id == response)
        if selection.view == SAMPLE and (at_random := connection.scalar(drawn)) is not None:
            origin, usual = Origin.RANDOM if at_random else Origin.DOUBTFUL, "Labelled"
        else:
            flagged = by_model in FLAGS or (result and result.suspect_words)
            origin = Origin.FLAGGED if flagged else Origin.BROWSING
            usual = "Confirmed" if verdict.decision == by_model else "Decided"
        reason = verdict.note.strip() or (
            f"{usual} in the console." if verdict.decision else "Withdrawn in the console."
        )
        provenance = Provenance(person.name, reason, origin, person.id)
        record_override(connection, artifacts, exam, item.name, *verdict[:2], provenance)


def last_verdict(connection: Connection, exam: Exam, person: Person) -> AnyRow | None:
    """Their latest that still counts, which is the one that they can undo."""
    counting = select(current_results.c.override_id).where(
        current_results.c.response_id == overrides.c.response_id
    )
    its_own = responses.c.id == overrides.c.response_id
    # As subqueries, so that the search begins from the person whatever the exam's size.
    exam_id, name, text = (
        select(column).where(its_own).scalar_subquery()
        for column in responses.c["exam_id", "name", "text"]
    )
    theirs = select(overrides, name.label("name"), text.label("text")).where(
        overrides.c.person_id == person.id,
        overrides.c.made_at > clock(connection) - 3_600 * UNDOABLE_HOURS,
        counting.scalar_subquery() == overrides.c.id,
        exam_id == exam.id,
    )
    return connection.execute(theirs.order_by(overrides.c.made_at.desc()).limit(1)).one_or_none()


def undo_verdict(artifacts: ArtifactStore, exam: Exam, person: Person, number: int) -> int:
    """Bring back what counted before it, and return its response."""
    with exam.lock(LockMode.ADDING) as connection:
        last = last_verdict(connection, exam, person)
        if last is None or last.id != number:
            raise ConflictError(
                "Nothing was undone: that verdict has been replaced or undone since."
            )
        earlier = select(overrides).where(
            overrides.c.response_id == last.response_id,
            overrides.c.revision == last.revision,
            overrides.c.id < (last.restores or last.id),
        )
        before = connection.execute(earlier.order_by(overrides.c.id.desc())).first()
        if before and before.decision:
            reason = f"Undone, which brings back the verdict of {before.examiner}: {before.reason}"
            restored = Decision(before.decision), before.mark if before.mark_given else None
            undoable_by = person.id if before.person_id == person.id else None
            original = before.origin, undoable_by, before.restores or before.id
            provenance = Provenance(person.name, reason[:MAX_REASON_LENGTH], *original)
            record_override(connection, artifacts, exam, last.name, *restored, provenance)
        else:
            undone = Provenance(person.name, "Undone in the console.")
            record_override(connection, artifacts, exam, last.name, None, None, undone)
    return int(last.response_id)


def _overtaken(item: ReviewItem, seen: str) -> str:
    result = item.outcome.result if item.outcome else None
    if seen.partition(".")[0] != item.state.partition(".")[0]:
        news = "The learner revised this response"
    elif result and result.override:
        news = f"{result.override.examiner} gave a verdict on this response"
    else:
        news = "A verdict on this response was withdrawn"
    return f"{news} after your page was loaded, so yours wasn't saved. This is how it stands now."
