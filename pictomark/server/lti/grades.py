"""Marks to the platform's gradebook, through Assignment and Grade Services."""

import json
import math
import re
import time
from datetime import UTC, datetime
from html import escape
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from pictomark.calibration.decisions import Decision
from pictomark.errors import ServiceError
from pictomark.exams.delivery.attempts import Attempt, Delivery
from pictomark.exams.delivery.destinations import Destination
from pictomark.exams.delivery.outbox import DeliveryStage
from pictomark.server.lti.access_tokens import access_token, forget_token
from pictomark.server.lti.platforms import Platform
from pictomark.server.outgoing import Reply, request

SCORE_TYPE = "application/vnd.ims.lis.v1.score+json"
CANVAS_SUBMISSION = "https://canvas.instructure.com/lti/submission"
OPEN_EDX_PATH = "/api/lti_consumer/"
MARK_STAYS = (
    "Open edX can't clear a mark, so it still shows the earlier one. "
    "An examiner's mark for this response will replace it."
)
_OUT_OF_ATTEMPTS = "maximum number of allowed attempts"
# A spent token, a busy platform, or a clock that is behind. Canvas has no status for the last two.
_PASSING_STATUSES = (401, 408, 409, 429)
_PASSING_REASONS = re.compile("rate limit|timestamp", re.IGNORECASE)


class GradebookCell(NamedTuple):
    """What we know of one learner's cell in the gradebook. This is the delivery's note."""

    known: bool = False  # Not before the first score, nor after one that may have arrived.
    share: float | None = None  # None while it shows that a person must mark.
    stands_in_doubt: bool = False  # Whether that mark may stay while an examiner looks again.
    has_submission: bool = False
    stamped_at: float = 0
    uncleared: bool = False  # It still shows a mark that we have taken back.


def send_score(destination: Destination, delivery: Delivery) -> Attempt:
    result, before = delivery.outcome.result, GradebookCell(**delivery.note)
    share, by_model = _share_due(delivery), result.override is None
    stage = DeliveryStage.HELD if share is None else DeliveryStage.DELIVERED
    if share is None and by_model and before.known and before.stands_in_doubt:
        return Attempt(stage)  # A score with no mark would clear the one that the learner has seen.
    passes = by_model and result.decision == Decision.ON_TOPIC
    after = before._replace(share=share, stands_in_doubt=passes)
    if before.known and before.share == share:  # Sending it again would undo a teacher's edit.
        return _taken(stage, after)

    platform, line_item = Platform.of(destination), delivery.route["line_item"]
    platform.require_own(line_item, "gradebook")
    headers = {"Authorization": f"Bearer {access_token(platform)}", "Content-Type": SCORE_TYPE}
    # Moodle takes a score only if it is later than the last in whole seconds.
    stamped_at = max(time.time(), math.floor(before.stamped_at) + 1)
    body = json.dumps(_score(delivery, share, stamped_at, before)).encode()
    unsure = before._replace(known=False, stamped_at=stamped_at)
    try:
        reply = request("POST", _scores_address(line_item), headers, body)
    except ServiceError as error:
        return Attempt(DeliveryStage.PENDING, str(error), unsure._asdict())
    if reply.status == 401:
        forget_token(platform)
    if not reply.ok:
        return _refused(reply, before if 400 <= reply.status < 500 else unsure)
    uncleared = share is None and OPEN_EDX_PATH in line_item and _may_show_ours(delivery, before)
    after = after._replace(known=True, has_submission=True, stamped_at=stamped_at)
    return _taken(stage, after._replace(uncleared=uncleared))


def _taken(stage: DeliveryStage, cell: GradebookCell) -> Attempt:
    if cell.uncleared:
        return Attempt(DeliveryStage.HELD, MARK_STAYS, cell._asdict())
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
    entry, result = delivery.outcome
    if result.decision == Decision.UNSCORABLE and result.mark is None:
        plainly_blank = not any(map(str.isalnum, entry.response.text))
        return 0 if plainly_blank else None
    return None if result.decision == Decision.REVIEW else delivery.share_of_marks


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
        "gradingProgress": "PendingManual" if share is None else "FullyGraded",
        # Or Canvas would count each later score as another attempt, handed in late.
        "submission": {"submittedAt": submitted_at},
        CANVAS_SUBMISSION: {"submitted_at": submitted_at, **_for_canvas(delivery, share, cell)},
    }
    if share is not None:
        worst, best = delivery.scale
        most = abs(best - worst)
        score |= {"scoreGiven": round(share * most, 6), "scoreMaximum": most}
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


def _scores_address(line_item: str) -> str:
    """Moodle's line items have a query, which must stay at the end."""
    parts = urlsplit(line_item)
    return parts._replace(path=f"{parts.path.rstrip('/')}/scores", fragment="").geturl()
