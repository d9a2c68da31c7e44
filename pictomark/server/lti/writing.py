"""The learner's page. Each learner hands in one text for each activity, and the first stands."""

import json
from contextlib import suppress
from hashlib import sha256
from urllib.parse import urlsplit

from starlette.responses import Response as Reply

from pictomark.entries import Entry
from pictomark.errors import ConflictError, NotFoundError
from pictomark.exams.delivery.outbox import Route
from pictomark.scoring.results import MAX_TEXT_LENGTH, Response
from pictomark.server.context import AppContext
from pictomark.server.lti.activities import DEFAULT_TITLE, Activity
from pictomark.server.lti.lti_request import LtiRequest, explained, page
from pictomark.server.lti.media import Viewing
from pictomark.server.lti.messages import ActivityRequest
from pictomark.server.lti.platforms import Platform
from pictomark.server.lti.tickets import Ticket
from pictomark.server.media import layout_of

MAX_TITLE_LENGTH = 200


class Writing(Ticket):
    parameters: dict[str, str]
    response_id: str
    user: str
    line_item: str | None
    titles: dict[str, str]


def open_activity(context: AppContext, platform: Platform, message: ActivityRequest) -> Reply:
    activity = Activity.named_in(context.database, platform, message.custom or {})
    if message.line_item:  # Now, and not once a class has written.
        platform.require_own(message.line_item, "gradebook")
    registration = platform.registration
    whose = registration.issuer, registration.client_id, message.deployment, message.user
    which = message.link.id, activity.prompt.name
    titles = {"course": message.course and message.course.title, "activity": message.link.title}
    ticket = Writing(
        parameters=activity.parameters,
        response_id=f"lti-{sha256(json.dumps([*whose, *which]).encode()).hexdigest()[:32]}",
        user=message.user,
        line_item=message.line_item,
        titles={name: _tidied(title) for name, title in titles.items() if title},
    )
    if not message.has_role("Learner"):  # A gradebook has no row for anyone else.
        return _page("preview", platform, activity, ticket)
    if (stored := _stored_text(activity, ticket)) is not None:
        return _page("submitted", platform, activity, ticket, text=stored, unsent=None)
    return _page("write", platform, activity, ticket, ticket=ticket.sealed(platform), text="")


def submit(lti_request: LtiRequest) -> Reply:
    """Whatever goes wrong, the answer holds the text."""
    text = lti_request.field("text").replace("\r\n", "\n")
    try:
        return _submit(lti_request, text)
    except Exception as error:
        status, problem = explained(error)
        # Only a fault of ours can pass, so only then is the form offered again.
        ticket = lti_request.field("ticket") if status >= 500 else ""
        again = {"ticket": ticket, "draft": lti_request.field("draft"), "text": text}
        return page("unsent", None, status, problem=problem, limit=MAX_TEXT_LENGTH, **again)


def _submit(lti_request: LtiRequest, text: str) -> Reply:
    context, sealed = lti_request.context, lti_request.ticket()
    platform, ticket = Writing.opened(context.database, sealed)
    activity = Activity.named_in(context.database, platform, ticket.parameters)
    if problem := _problem_with(text):
        again = {"ticket": sealed, "text": text, "problem": problem}
        return _page("write", platform, activity, ticket, 422, **again)
    # Moodle's user ids are small numbers, which two sites would share.
    candidate = f"{ticket.user}@{urlsplit(platform.registration.site).hostname}"
    entry = Entry(
        Response(ticket.response_id, activity.prompt.name, text), candidate, ticket.titles
    )
    route = Route(platform.destination.id, {"line_item": ticket.line_item, "user": ticket.user})
    try:
        context.submit(activity.exam, [entry], route=route if ticket.line_item else None)
    except ConflictError:
        first = _stored_text(activity, ticket) or ""
        return _page("submitted", platform, activity, ticket, 409, text=first, unsent=text)
    return _page("submitted", platform, activity, ticket, text=text, unsent=None)


def _problem_with(text: str) -> str | None:
    if not text.strip():
        return "Write your answer before you submit it."
    if len(text) > MAX_TEXT_LENGTH:
        return f"Your answer has {len(text):,} characters. Shorten it to {MAX_TEXT_LENGTH:,}."
    return None


def _stored_text(activity: Activity, ticket: Writing) -> str | None:
    with activity.exam.database.reading() as connection, suppress(NotFoundError):
        return str(activity.exam.response(connection, ticket.response_id).text)
    return None


def _tidied(title: str) -> str:
    return title[:MAX_TITLE_LENGTH].encode(errors="replace").decode()


def _page(
    name: str,
    platform: Platform,
    activity: Activity,
    writing: Writing,
    status: int = 200,
    **values: object,
) -> Reply:
    digest = activity.prompt.picture
    is_video, pictures = layout_of(activity.exam.database, digest)
    parts = range(1, pictures + 1) if pictures > 1 else [0]
    shared = {
        "title": writing.titles.get("activity", DEFAULT_TITLE),
        "prompt": activity.prompt,
        "media": [Viewing(digest=digest, part=part).path(platform) for part in parts],
        "is_video": is_video,
        "graded": bool(writing.line_item),
        "draft": writing.response_id,
        "limit": MAX_TEXT_LENGTH,
        "problem": None,
    }
    return page(name, platform, status, **shared | values)
