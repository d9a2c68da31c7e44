"""An examiner's verdict from the console. It is an override, and a label for calibration."""

from typing import NamedTuple

from sqlalchemy import Connection, exists, select

from pictomark.accounts.people import Person
from pictomark.calibration.decisions import Decision
from pictomark.db.dialects import AnyRow, clock
from pictomark.db.review_tables import samples
from pictomark.db.tables import overrides, responses
from pictomark.errors import ConflictError
from pictomark.exams.artifacts import ArtifactStore
from pictomark.exams.exam import Exam, LockMode
from pictomark.exams.overrides import Origin, Provenance, record_override, undo_override
from pictomark.exams.review.browsing import SAMPLE, Selection
from pictomark.exams.review.items import ReviewItem, review_item
from pictomark.exams.stats.buckets import FLAGS
from pictomark.exams.verdict_marks import follow_results

UNDOABLE_HOURS = 12
_NO_NOTE = " in the console."
_USUAL_REASONS = {deed + _NO_NOTE for deed in ("Labelled", "Confirmed", "Decided")}
_later = overrides.alias()


class Verdict(NamedTuple):
    decision: Decision | None  # None lets the model's result count again.
    mark: float | None = None
    note: str = ""
    scale: str = ""  # The one on the examiner's screen, in words.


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
        if result and verdict.mark is not None and verdict.scale:
            scale = artifacts.calibration(result.versions.calibration).scale_in_force
            if str(scale) != verdict.scale:
                raise ConflictError(
                    f"The marks now run from {scale}, so yours wasn't saved. Type it on that scale."
                )
        by_model = result and result.model_decision
        drawn = select(samples.c.at_random).where(samples.c.response_id == response)
        if selection.view == SAMPLE and (at_random := connection.scalar(drawn)) is not None:
            origin, deed = Origin.RANDOM if at_random else Origin.DOUBTFUL, "Labelled"
        else:
            flagged = by_model in FLAGS or (result and result.suspect_words)
            origin = Origin.FLAGGED if flagged else Origin.BROWSING
            deed = "Confirmed" if verdict.decision == by_model else "Decided"
        reason = verdict.note.strip() or (deed if verdict.decision else "Withdrawn") + _NO_NOTE
        provenance = Provenance(person.name, reason, origin, person.id)
        record_override(connection, artifacts, exam, item.name, *verdict[:2], provenance)


def standing_verdict(item: ReviewItem, person: Person) -> Verdict:
    """What the form starts with. A colleague's note stays theirs."""
    result = item.outcome.result if item.outcome else None
    if not (result and (override := result.override)):
        return Verdict(None)
    own_note = override.examiner == person.name and override.reason not in _USUAL_REASONS
    mark = result.mark if item.mark_given else None
    return Verdict(result.decision, mark, override.reason if own_note else "")


def last_verdict(connection: Connection, exam: Exam, person: Person) -> AnyRow | None:
    """Their latest verdict or withdrawal that nothing has replaced, which they can undo."""
    its_own = responses.c.id == overrides.c.response_id
    # As subqueries, so that the search begins from the person whatever the exam's size.
    exam_id, revision, text = (
        select(column).where(its_own).scalar_subquery()
        for column in responses.c["exam_id", "revision", "text"]
    )
    replaced = exists().where(
        _later.c.response_id == overrides.c.response_id,
        _later.c.id > overrides.c.id,
        _later.c.undone_at.is_(None),
    )
    theirs = select(overrides, text.label("text")).where(
        overrides.c.person_id == person.id,
        overrides.c.made_at > clock(connection) - 3_600 * UNDOABLE_HOURS,
        overrides.c.undone_at.is_(None),
        ~replaced,
        revision == overrides.c.revision,
        exam_id == exam.id,
    )
    return connection.execute(theirs.order_by(overrides.c.made_at.desc()).limit(1)).one_or_none()


def undo_verdict(exam: Exam, person: Person, number: int) -> int:
    """Bring back what counted before it, and return its response."""
    with exam.lock(LockMode.ADDING) as connection:
        last = last_verdict(connection, exam, person)
        if last is None or last.id != number:
            raise ConflictError(
                "Nothing was undone: that verdict has been replaced or undone since."
            )
        undo_override(connection, exam, last)
        follow_results(connection, exam.id, responses.c.id == last.response_id)
    return int(last.response_id)


def _overtaken(item: ReviewItem, seen: str) -> str:
    result = item.outcome.result if item.outcome else None
    if seen.partition(".")[0] != item.state.partition(".")[0]:
        news = "The candidate revised this response"
    elif result and result.override:
        news = f"{result.override.examiner} gave a verdict on this response"
    else:
        news = "A verdict on this response was withdrawn or undone"
    return (
        f"{news} after your page was loaded, so yours wasn't saved. The page now shows the change."
    )
