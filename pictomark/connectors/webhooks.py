"""Results by webhook, signed as the Standard Webhooks specification lays down."""

import hmac
import json
import secrets
import time
from base64 import b64decode, b64encode

from pictomark.connectors.outgoing import request
from workers.delivery.destinations import WEBHOOK, Destination, add_destination, require_address
from workers.delivery.outbox import Stage
from workers.delivery.parcels import DELIVERED, Parcel, Report
from workers.exams import Exam
from workers.outcomes import iso_time
from workers.store.database import Database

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


def send(destination: Destination, parcel: Parcel) -> Report:
    entry, record = parcel.outcome
    data = {"exam": parcel.exam, "response_id": record["response_id"], "sequence": parcel.sequence}
    data |= {"candidate_id": entry.candidate or None, "result": record}
    event = {"type": parcel.event, "timestamp": iso_time(parcel.changed_at), "data": data}
    body, now = json.dumps(event).encode(), int(time.time())
    message = f"msg_{destination.settings['stem']}_{parcel.id}_{parcel.sequence}"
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
    return Report(Stage.FAILED if reply.status == 410 else Stage.PENDING, f"HTTP {reply.status}")
