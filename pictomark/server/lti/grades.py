"""Marks to the platform's gradebook, through Assignment and Grade Services."""

import json
import math
import time
from datetime import UTC, datetime
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from pictomark.calibration.decisions import Decision
from pictomark.errors import ServiceError
from pictomark.exams.delivery.attempts import Attempt, Delivery
from pictomark.exams.delivery.destinations import Destination
from pictomark.exams.delivery.outbox import DeliveryStage
from pictomark.server.lti.access_tokens import access_token, forget_token
from pictomark.server.lti.platforms import Platform
from pictomark.server.outgoing import request

SCORE_TYPE = "application/vnd.ims.lis.v1.score+json"
CANVAS_SUBMISSION = "https://canvas.instructure.com/lti/submission"


class Gradebook(NamedTuple):
    """What we know of one learner's cell in it. This is the delivery's note."""

    known: bool = False  # Not before the first score, nor after one that may have arrived.
    share: float | None = None  # None while it shows that a person must mark.
    stands_in_doubt: bool = False  # Whether that mark may stay while an examiner looks again.
    has_submission: bool = False
    stamped_at: float = 0


def send_score(destination: Destination, delivery: Delivery) -> Attempt:
    result, before, share = (
        delivery.outcome.result,
        Gradebook(**delivery.note),
        _share_due(delivery),
    )
    decision, by_model = result.decision, result.override is None
    waits = decision == Decision.REVIEW or (share is None and by_model)
    stage = DeliveryStage.HELD if waits else DeliveryStage.DELIVERED
    if share is None and by_model and before.known and before.stands_in_doubt:
        return Attempt(stage)  # A score with no mark would clear the one that the learner has seen.
    after = before._replace(share=share, stands_in_doubt=by_model and decision == Decision.ON_TOPIC)
    if before.known and before.share == share:  # Sending it again would undo a teacher's edit.
        return Attempt(stage, note=after._asdict())

    platform = Platform.of(destination)
    platform.require_own(delivery.route["line_item"], "gradebook")
    headers = {"Authorization": f"Bearer {access_token(platform)}", "Content-Type": SCORE_TYPE}
    # Moodle takes a score only if it is later than the last in whole seconds.
    stamped_at = max(time.time(), math.floor(before.stamped_at) + 1)
    body = json.dumps(_score(delivery, share, stamped_at, not before.has_submission)).encode()
    unsure = before._replace(known=False, stamped_at=stamped_at)
    try:
        reply = request("POST", _scores_address(delivery.route["line_item"]), headers, body)
    except ServiceError as error:
        return Attempt(DeliveryStage.PENDING, str(error), unsure._asdict())
    if reply.ok:
        after = after._replace(known=True, has_submission=True, stamped_at=stamped_at)
        return Attempt(stage, note=after._asdict())
    if reply.status == 401:
        forget_token(platform)
    kept = before if 400 <= reply.status < 500 else unsure
    if reply.status == 422:  # Canvas, out of attempts: perhaps we never heard that it took ours.
        kept = kept._replace(has_submission=True)
    return Attempt(DeliveryStage.PENDING, f"HTTP {reply.status}", kept._asdict())


def _share_due(delivery: Delivery) -> float | None:
    """None if a person must give the mark."""
    entry, result = delivery.outcome
    if result.decision == Decision.UNSCORABLE:
        plainly_blank = not any(map(str.isalnum, entry.response.text))
        return 0 if plainly_blank else None
    return None if result.decision == Decision.REVIEW else delivery.share_of_marks


def _score(delivery: Delivery, share: float | None, at: float, is_first: bool) -> dict[str, Any]:
    submitted_at = _timestamp(delivery.submitted_at)
    score = {
        "userId": delivery.route["user"],
        "timestamp": _timestamp(at),
        "activityProgress": "Completed",
        "gradingProgress": "PendingManual" if share is None else "FullyGraded",
        # Or Canvas would count each later score as another attempt, handed in late.
        "submission": {"submittedAt": submitted_at},
        CANVAS_SUBMISSION: {"new_submission": is_first, "submitted_at": submitted_at},
    }
    if share is not None:
        worst, best = delivery.scale
        most = abs(best - worst)
        score |= {"scoreGiven": round(share * most, 6), "scoreMaximum": most}
    return score


def _timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")


def _scores_address(line_item: str) -> str:
    """Moodle's line items have a query, which must stay at the end."""
    parts = urlsplit(line_item)
    return parts._replace(path=f"{parts.path.rstrip('/')}/scores", fragment="").geturl()
