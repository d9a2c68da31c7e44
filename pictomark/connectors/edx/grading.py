"""Sending a result to Open edX, which can't hold a grade back or take a second one."""

import json

from calibration.decisions import Decision
from pictomark.connectors.edx.feedback import feedback
from pictomark.connectors.edx.queues import Queue
from workers.delivery.destinations import Destination
from workers.delivery.outbox import Route, Stage
from workers.delivery.parcels import Parcel, Report
from workers.entries import Outcome
from workers.overrides import mark_for

# A delivery's note has the header that was answered, the share of the marks that Open edX has,
# and the share that counts now.
HEADER, RECORDED, CURRENT = "header", "recorded", "current"


def route_back(destination: Destination, header: str) -> Route:
    return Route(destination.id, {HEADER: header})


def send(destination: Destination, parcel: Parcel) -> Report:
    header, share = parcel.route[HEADER], round(_with_benefit(parcel).share_of_marks or 0.0, 6)
    note = {**parcel.note, CURRENT: share}
    # Under a new key, an item that was answered has come back because the LMS didn't record it.
    if note.get(HEADER) != header:
        Queue.of(destination).grade(header, share, feedback(parcel.outcome, share))
        note |= {HEADER: header, RECORDED: share}
    if note[RECORDED] == share:
        return Report(Stage.DELIVERED, note=note)
    change = (
        f"Change the grade in Open edX by hand, from {note[RECORDED]:.0%} to {share:.0%}. "
        f"See `pictomark destinations edx-changes {destination.id}`."
    )
    return Report(Stage.HELD, change, note)


def _with_benefit(parcel: Parcel) -> Parcel:
    """A response that the model doubts is marked as if an examiner had found it on topic.

    An advisory is a finding rather than a doubt, so that response keeps its own mark, which is
    never the one for being off topic. Otherwise a memorised template would earn full marks.
    """
    entry, record = parcel.outcome
    if record["decision"] != Decision.REVIEW or record["advisories"] or record.get("override"):
        return parcel
    text, stored = entry.response.text, json.dumps(record)
    mark = mark_for(Decision.ON_TOPIC, parcel.calibration, text, stored, parcel.grounds)
    return parcel._replace(outcome=Outcome(entry, record | {"mark": mark}))
