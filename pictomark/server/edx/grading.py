"""Sending a result to Open edX, which can't hold a grade back or take a second one."""

from dataclasses import replace

from pictomark.calibration.decisions import Decision
from pictomark.entries import Outcome
from pictomark.exams.delivery.attempts import Attempt, Delivery
from pictomark.exams.delivery.destinations import Destination
from pictomark.exams.delivery.outbox import DeliveryStage, Route
from pictomark.exams.overrides import mark_for
from pictomark.server.blanks import is_plainly_blank
from pictomark.server.edx.feedback import feedback
from pictomark.server.edx.queues import Queue

# A delivery's note has the header that was answered, the share of the marks that Open edX has,
# and the share that counts now.
HEADER, RECORDED, CURRENT = "header", "recorded", "current"
LEAST_IN_DOUBT = 0.2  # Open edX rounds to whole points, and doubt is never a zero.


def route_back(destination: Destination, header: str) -> Route:
    return Route(destination.id, {HEADER: header})


def send(destination: Destination, delivery: Delivery) -> Attempt:
    header, share = delivery.route[HEADER], round(_share_due(delivery), 6)
    note = {**delivery.note, CURRENT: share}
    # Under a new key, an item that was answered has come back because the LMS didn't result it.
    if note.get(HEADER) != header:
        Queue.of(destination).grade(header, share, feedback(delivery.outcome, share))
        note |= {HEADER: header, RECORDED: share}
    if note[RECORDED] == share:
        return Attempt(DeliveryStage.DELIVERED, note=note)
    change = (
        f"Change the grade in Open edX by hand, from {note[RECORDED]:.0%} to {share:.0%}. "
        f"See `pictomark destinations edx-changes {destination.id}`."
    )
    return Attempt(DeliveryStage.HELD, change, note)


def _share_due(delivery: Delivery) -> float:
    """One that we can't mark isn't held for an examiner: edx-submissions would soon fail it."""
    result, share = delivery.outcome.result, _with_benefit(delivery).share_of_marks
    if share is None:
        return 0.0 if is_plainly_blank(delivery.outcome) else LEAST_IN_DOUBT
    if result.decision == Decision.REVIEW and not result.override:
        return max(share, LEAST_IN_DOUBT)
    return share


def _with_benefit(delivery: Delivery) -> Delivery:
    """A response that the model doubts is marked as if an examiner had found it on topic.

    An advisory is a finding rather than a doubt, so that response keeps its own mark, which is
    never the one for being off topic. Otherwise a memorised template would earn full marks.
    """
    entry, result = delivery.outcome
    if result.decision != Decision.REVIEW or result.advisories or result.override:
        return delivery
    text = entry.response.text
    mark = mark_for(Decision.ON_TOPIC, delivery.calibration, text, result, delivery.raw_scores)
    return delivery._replace(outcome=Outcome(entry, replace(result, mark=mark)))
