"""Deep linking: an instructor chooses the prompt of an activity."""

import math
import secrets
from typing import Any
from urllib.parse import parse_qsl, urlencode

from starlette.responses import Response

from pictomark.exams.prompts import prompts_of
from pictomark.server.context import AppContext
from pictomark.server.lti.activities import DEFAULT_TITLE, Activity
from pictomark.server.lti.lti_request import LtiRequest, address, page
from pictomark.server.lti.media import Viewing
from pictomark.server.lti.messages import CLAIM, LINKING_CLAIM, LinkingRequest, LinkingSettings
from pictomark.server.lti.platforms import Platform, RefusedError
from pictomark.server.lti.tickets import Ticket

LINK = "ltiResourceLink"


class Choosing(Ticket):
    deployment: str
    settings: LinkingSettings


def offer_prompts(context: AppContext, platform: Platform, message: LinkingRequest) -> Response:
    if not message.is_instructor:
        raise RefusedError("Only a teacher of this course can choose a prompt.")
    if LINK not in message.settings.accept_types:
        raise RefusedError("This place in the course can't hold an activity. Add an assignment.")
    platform.require_own(message.settings.deep_link_return_url, "return address")
    offers = {
        exam.name: [
            {
                "prompt": prompt,
                "choice": urlencode(Activity(exam, prompt).parameters),
                "thumbnail": Viewing(digest=prompt.picture, small=True).path(platform),
            }
            for prompt in prompts
        ]
        for exam in reversed(platform.exams(context.database))
        if (prompts := prompts_of(exam))
    }
    ticket = Choosing(deployment=message.deployment, settings=message.settings).sealed(platform)
    return page("choose", platform, offers=offers, ticket=ticket)


def choose(lti_request: LtiRequest) -> Response:
    context = lti_request.context
    platform, ticket = Choosing.opened(context.database, lti_request.ticket())
    activity = Activity.named_in(
        context.database, platform, dict(parse_qsl(lti_request.field("choice")))
    )
    worst, best = context.artifacts.calibration(activity.exam.current_calibration()).scale
    title = (ticket.settings.title or "").strip()
    link = {
        "type": LINK,
        # Moodle gives the tool's name for an activity that has none yet.
        "title": DEFAULT_TITLE if title.casefold() in ("", "pictomark") else title,
        "url": address(context, "launch"),
        "custom": activity.parameters,
        "lineItem": {"scoreMaximum": math.ceil(abs(best - worst))},  # Moodle's is a whole number.
    }
    if ticket.settings.text:  # Or Moodle would erase the teacher's description.
        link["text"] = ticket.settings.text
    claims: dict[str, Any] = {
        "iss": platform.registration.client_id,
        "aud": platform.registration.issuer,
        "nonce": secrets.token_hex(16),
        f"{CLAIM}deployment_id": ticket.deployment,
        f"{CLAIM}message_type": "LtiDeepLinkingResponse",
        f"{CLAIM}version": "1.3.0",
        f"{LINKING_CLAIM}content_items": [link],
    }
    if ticket.settings.data is not None:
        claims[f"{LINKING_CLAIM}data"] = ticket.settings.data
    onward = ticket.settings.deep_link_return_url
    return page("chosen", platform, onward=onward, fields={"JWT": platform.keys.sign(claims)})
