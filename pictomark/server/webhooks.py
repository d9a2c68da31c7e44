"""Results by webhook, signed as the Standard Webhooks specification lays down."""

import hmac
import json
import secrets
import time
from base64 import b64decode, b64encode

from pictomark.db.database import Database
from pictomark.exams.delivery.attempts import DELIVERED, Attempt, Delivery
from pictomark.exams.delivery.destinations import (
    WEBHOOK,
    Destination,
    add_destination,
    require_address,
)
from pictomark.exams.delivery.outbox import DeliveryStage
from pictomark.exams.exam import Exam
from pictomark.exams.outcomes import iso_time
from pictomark.server.outgoing import request

PREFIX = "whsec_"


def add_webhook(
    database: Database, organisation: str, address: str, exam: Exam | None, allow_http: bool = False
) -> Destination:
    require_address(address, allow_http=allow_http)
    # The stem keeps message ids apart where one receiver hears from several installations.
    settings = {"secret": PREFIX + b64encode(secrets.token_bytes(32)).decode()}
    settings["stem"] = secrets.token_hex(6)
    return add_destination(
        database, organisation, WEBHOOK, address, settings, exam.id if exam else None
    )


def send(destination: Destination, delivery: Delivery) -> Attempt:
    entry, result = delivery.outcome
    data = {
        "exam": delivery.exam,
        "response_id": result.response_id,
        "sequence": delivery.sequence,
    }
    data |= {"candidate_id": entry.candidate or None, "result": result.to_dict()}
    event = {"type": delivery.event, "timestamp": iso_time(delivery.changed_at), "data": data}
    body, now = json.dumps(event).encode(), int(time.time())
    message = f"msg_{destination.settings['stem']}_{delivery.id}_{delivery.sequence}"
    key = b64decode(destination.settings["secret"].removeprefix(PREFIX))
    signature = hmac.digest(key, f"{message}.{now}.".encode() + body, "sha256")
    headers = {
        "Content-Type": "application/json",
        "webhook-id": message,
        "webhook-timestamp": str(now),
        "webhook-signature": f"v1,{b64encode(signature).decode()}",
    }
    reply = request("POST", destination.address, headers, body)
    if reply.ok:
        return DELIVERED
    return Attempt(
        DeliveryStage.FAILED if reply.status == 410 else DeliveryStage.PENDING,
        f"HTTP {reply.status}",
        reason=reply.reason,
    )
