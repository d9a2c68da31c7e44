"""Marks to the platform's gradebook, through Assignment and Grade Services."""

import math
import re
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from html import escape
from typing import Any, NamedTuple

from pictomark.calibration.decisions import Decision
from pictomark.errors import ServiceError
from pictomark.exams.delivery.attempts import Attempt, Delivery
from pictomark.exams.delivery.destinations import Destination
from pictomark.exams.delivery.outbox import DeliveryStage
from pictomark.server.blanks import is_plainly_blank
from pictomark.server.lti.access_tokens import ScopeRefusedError, access_token
from pictomark.server.lti.gradebook import Grade, GradebookColumn
from pictomark.server.lti.messages import RESULT_SCOPE, SCORE_SCOPE
from pictomark.server.lti.platforms import Platform
from pictomark.server.outgoing import Reply

CANVAS_SUBMISSION = "https://canvas.instructure.com/lti/submission"
CANVAS_PATH, OPEN_EDX_PATH = "/api/lti/courses/", "/api/lti_consumer/"
MARK_STAYS = (
    "Open edX can't clear a mark, so it still shows the earlier one. "
    "An examiner's mark for this response will replace it."
)
EDIT_STAYS = (
    "The grade was given or changed in Canvas, so it stays. To use Pictomark's mark instead, "
    "clear the grade in Canvas. Then send it again, in the console or with "
    "`pictomark destinations retry {}`."
)
CANT_CHECK = (
    "The new mark wasn't sent, because it might replace a teacher's grade. In Canvas, turn on "
    "“Can view submission data for assignments associated with the tool” for Pictomark's "
    "developer key. Then send it again."
)
_OUT_OF_ATTEMPTS = "maximum number of allowed attempts"
# A spent token, a busy platform, or a clock that is behind. Canvas has no status for the last two.
_PASSING_STATUSES = (401, 408, 409, 429)
_PASSING_REASONS = re.compile("rate limit|timestamp", re.IGNORECASE)


class GradebookCell(NamedTuple):
    """What we know of one learner's cell in the gradebook. This is the delivery's note."""

    known: bool = False  # Not before the first score, nor after one that may have arrived.
    share: float | None = None  # None while it shows no mark of ours.
    stands_in_doubt: bool = False  # Whether that mark may stay while an examiner looks again.
    has_submission: bool = False
    stamped_at: float = 0
    uncleared: bool = False  # It still shows a mark that we have taken back.
    possible_shares: Sequence[float] = ()  # Other marks of ours that it may show.


def send_score(destination: Destination, delivery: Delivery) -> Attempt:
    result, before = delivery.outcome.result, GradebookCell(**delivery.note)
    share, by_model = _share_due(delivery), result.override is None
    if share is None and by_model and before.known and before.stands_in_doubt:
        # A score with no mark would clear the one that the learner has seen.
        return Attempt(DeliveryStage.HELD)
    passes = by_model and result.decision == Decision.ON_TOPIC
    after = before._replace(share=share, stands_in_doubt=passes)
    if before.known and before.share == share:  # Sending it again would undo a teacher's edit.
        return _taken(after)

    column = GradebookColumn(Platform.of(destination), delivery.route["line_item"])
    column.platform.require_own(column.line_item, "gradebook")
    if CANVAS_PATH in column.line_item:
        return _send_unless_edited(column, delivery, before, after)
    return _send(column, delivery, before, after)


def _send_unless_edited(
    column: GradebookColumn, delivery: Delivery, before: GradebookCell, after: GradebookCell
) -> Attempt:
    """Canvas can keep any grade or none, whoever gave it. So we look at the grade first."""
    try:
        token = access_token(column.platform, RESULT_SCOPE)
    except ScopeRefusedError:
        if _may_show_ours(delivery, before):
            return Attempt(DeliveryStage.FAILED, CANT_CHECK)
        return _send(column, delivery, before, after)
    if not (reply := column.get_results(delivery.route["user"], token)).ok:
        return _refused(reply, before)
    shown = Grade.in_results(reply)
    if shown and delivery.replaces_another and not before.stamped_at:
        before = before._replace(possible_shares=[shown.share])  # It is the earlier response's.
    if not _is_edited(shown, before):
        return _send(column, delivery, before, after)

    cell = before._replace(known=True, share=None, stands_in_doubt=False, possible_shares=())
    attempt = Attempt(DeliveryStage.HELD, note=cell._asdict())
    if not cell.has_submission:  # Canvas still needs the text.
        attempt = _send(column, delivery, cell, cell, kept=shown)
    if attempt.error or after.share is None:
        return attempt
    if shown and shown.equals(after.share):
        return attempt._replace(stage=DeliveryStage.DELIVERED)
    return attempt._replace(error=EDIT_STAYS.format(column.platform.destination.id))


def _is_edited(shown: Grade | None, cell: GradebookCell) -> bool:
    if shown is None:
        return cell.known and cell.share is not None  # Cleared, or the learner is excused.
    return not any(map(shown.equals, (cell.share, *cell.possible_shares)))


def _send(
    column: GradebookColumn,
    delivery: Delivery,
    before: GradebookCell,
    after: GradebookCell,
    kept: Grade | None = None,
) -> Attempt:
    """`kept` is a teacher's grade. Unless we repeat it, Canvas stops reporting it to us."""
    share, token = after.share, access_token(column.platform, SCORE_SCOPE)
    # Moodle takes a score only if it is later than the last in whole seconds.
    stamped_at = max(time.time(), math.floor(before.stamped_at) + 1)
    score = _score(delivery, share, stamped_at, before) | (kept.as_score() if kept else {})
    possible = [each for each in {share, *before.possible_shares} if each is not None]
    unsure = before._replace(known=False, stamped_at=stamped_at, possible_shares=possible)
    try:
        reply = column.post_score(score, token)
    except ServiceError as error:
        return Attempt(DeliveryStage.PENDING, str(error), unsure._asdict())
    if not reply.ok:
        return _refused(reply, before if 400 <= reply.status < 500 else unsure)
    never_clears = OPEN_EDX_PATH in column.line_item
    uncleared = share is None and never_clears and _may_show_ours(delivery, before)
    after = after._replace(known=True, has_submission=True, stamped_at=stamped_at)
    return _taken(after._replace(uncleared=uncleared, possible_shares=()))


def _taken(cell: GradebookCell) -> Attempt:
    if cell.uncleared:
        return Attempt(DeliveryStage.HELD, MARK_STAYS, cell._asdict())
    stage = DeliveryStage.HELD if cell.share is None else DeliveryStage.DELIVERED
    return Attempt(stage, note=cell._asdict())


def _refused(reply: Reply, cell: GradebookCell) -> Attempt:
    """Asking again won't mend a lasting refusal, so that is shown as failed at once."""
    lasts = 400 <= reply.status < 500 and reply.status not in _PASSING_STATUSES
    lasts = lasts and not _PASSING_REASONS.search(reply.reason)
    if _OUT_OF_ATTEMPTS in reply.reason and not cell.has_submission:
        # Perhaps we never heard that Canvas took ours. It still takes a mark for the last attempt.
        lasts, cell = False, cell._replace(has_submission=True)
    stage = DeliveryStage.FAILED if lasts else DeliveryStage.PENDING
    return Attempt(stage, f"HTTP {reply.status}", cell._asdict(), reply.reason)


def _share_due(delivery: Delivery) -> float | None:
    """None if a person must give the mark."""
    if is_plainly_blank(delivery.outcome):
        return 0
    return None if delivery.outcome.result.decision == Decision.REVIEW else delivery.share_of_marks


def _may_show_ours(delivery: Delivery, cell: GradebookCell) -> bool:
    """If not, any mark in the cell is a teacher's."""
    if cell.known:
        return cell.share is not None
    return bool(cell.stamped_at) or delivery.replaces_another


def _score(
    delivery: Delivery, share: float | None, at: float, cell: GradebookCell
) -> dict[str, Any]:
    submitted_at = _timestamp(delivery.submitted_at)
    score = {
        "userId": delivery.route["user"],
        "timestamp": _timestamp(at),
        "activityProgress": "Completed",
        "gradingProgress": "PendingManual",
        # Or Canvas would count each later score as another attempt, handed in late.
        "submission": {"submittedAt": submitted_at},
        CANVAS_SUBMISSION: {"submitted_at": submitted_at, **_for_canvas(delivery, share, cell)},
    }
    if share is not None:
        worst, best = delivery.scale
        most = abs(best - worst)
        score |= Grade(round(share * most, 6), most).as_score()
    return score


def _for_canvas(delivery: Delivery, share: float | None, cell: GradebookCell) -> dict[str, Any]:
    # Canvas keeps any mark that it has when it gets these, so they would block a change to our own.
    spare = not _may_show_ours(delivery, cell)
    fields: dict[str, Any] = {
        "new_submission": not cell.has_submission,
        "prioritize_non_tool_grade": spare,
        "preserve_score": spare and share is None,
    }
    if not cell.has_submission:
        html = escape(delivery.outcome.entry.response.text).replace("\n", "<br>")
        fields |= {"submission_type": "online_text_entry", "submission_data": f"<p>{html}</p>"}
    return fields


def _timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")
