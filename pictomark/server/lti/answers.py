"""Learners' answers to an activity: storing them, and connecting them to the gradebook."""

import json
from contextlib import suppress
from hashlib import sha256
from urllib.parse import urlsplit

from sqlalchemy import select

from pictomark.db.delivery_tables import deliveries
from pictomark.db.dialects import AnyRow
from pictomark.db.tables import responses
from pictomark.errors import NotFoundError
from pictomark.exams.delivery.outbox import DeliveryStage, Route, set_route
from pictomark.exams.exam import Exam, LockMode
from pictomark.server.lti.activities import Activity
from pictomark.server.lti.messages import ActivityRequest
from pictomark.server.lti.platforms import Platform


def response_id(platform: Platform, message: ActivityRequest, prompt: str, user: str) -> str:
    whose = platform.registration.issuer, platform.registration.client_id, message.deployment, user
    return f"lti-{sha256(json.dumps([*whose, message.link.id, prompt]).encode()).hexdigest()[:32]}"


def candidate_id(platform: Platform, user: str) -> str:
    """Moodle's user ids are small numbers, which two sites would share."""
    return f"{user}@{urlsplit(platform.registration.site).hostname}"


def route_to(platform: Platform, line_item: str, user: str) -> Route:
    return Route(platform.destination.id, {"line_item": line_item, "user": user})


def stored_answer(exam: Exam, name: str) -> AnyRow | None:
    with exam.database.reading() as connection, suppress(NotFoundError):
        return exam.response(connection, name)
    return None


def latest_answer(exam: Exam, candidate: str, route: Route) -> AnyRow | None:
    """The one whose mark counts in that gradebook cell, whatever its prompt or exam."""
    theirs = select(responses).join(deliveries).where(responses.c.candidate == candidate)
    theirs = theirs.where(deliveries.c.destination_id == route.destination_id)
    theirs = theirs.where(deliveries.c.route == json.dumps(route.details))
    with exam.database.reading() as connection:
        return connection.execute(theirs.order_by(responses.c.id.desc()).limit(1)).one_or_none()


def connect_to_gradebook(
    platform: Platform, activity: Activity, message: ActivityRequest, line_item: str
) -> None:
    """Send the marks that had no column to go to, or that the platform refused.

    Only a launch tells us of a column. An instructor's does this for the class, and anyone else's
    for their own answer.
    """
    to_here = (deliveries.c.response_id == responses.c.id) & (
        deliveries.c.destination_id == platform.destination.id
    )
    unsent = select(*responses.c["id", "name", "candidate"]).outerjoin(deliveries, to_here)
    unsent = unsent.where(
        deliveries.c.id.is_(None) | (deliveries.c.stage == DeliveryStage.FAILED),
        responses.c.prompt_id == activity.prompt.id,
        responses.c.candidate.endswith(candidate_id(platform, ""), autoescape=True)
        if message.is_instructor
        else responses.c.candidate == candidate_id(platform, message.user),
    )
    with activity.exam.database.reading() as connection:
        rows = connection.execute(unsent).all()
    for row in rows:
        user = row.candidate.rpartition("@")[0]
        if row.name == response_id(platform, message, activity.prompt.name, user):
            with activity.exam.lock(LockMode.ADDING) as connection:
                which = select(responses.c.id).where(responses.c.id == row.id)
                set_route(connection, which, route_to(platform, line_item, user))
