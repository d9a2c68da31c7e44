"""Deep linking: an instructor chooses the prompt of an activity."""

import math
import secrets
from typing import Any
from urllib.parse import parse_qsl, urlencode

from starlette.responses import Response

from pictomark.connectors.lti.activities import DEFAULT_TITLE, Activity
from pictomark.connectors.lti.media import Viewing
from pictomark.connectors.lti.messages import CLAIM, LINKING_CLAIM, LinkingRequest, LinkingSettings
from pictomark.connectors.lti.platforms import Platform, RefusedError
from pictomark.connectors.lti.tickets import Ticket
from pictomark.connectors.lti.visits import Visit, address, page
from pictomark.gateway import Gateway
from workers.prompts import prompts_of

LINK = "ltiResourceLink"


class Choosing(Ticket):
    deployment: str
    settings: LinkingSettings


def offer_prompts(gateway: Gateway, platform: Platform, message: LinkingRequest) -> Response:
    if not message.is_instructor:
        raise RefusedError("Only an instructor of this course can choose a prompt.")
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
        for exam in reversed(platform.exams(gateway.database))
        if (prompts := prompts_of(exam))
    }
    ticket = Choosing(deployment=message.deployment, settings=message.settings).sealed(platform)
    return page("choose", platform, offers=offers, ticket=ticket)


def choose(visit: Visit) -> Response:
    gateway = visit.gateway
    platform, ticket = Choosing.opened(gateway.database, visit.ticket())
    activity = Activity.named_in(gateway.database, platform, dict(parse_qsl(visit.field("choice"))))
    worst, best = gateway.library.calibration(activity.exam.current_calibration()).scale
    link = {
        "type": LINK,
        "title": ticket.settings.title or DEFAULT_TITLE,
        "url": address(gateway, "launch"),
        "custom": activity.parameters,
        "lineItem": {"scoreMaximum": math.ceil(abs(best - worst))},  # Moodle's is a whole number.
    }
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
