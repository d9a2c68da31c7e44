"""What a platform reads about the tool."""

from urllib.parse import urlsplit

from starlette.responses import JSONResponse, Response

from pictomark.connectors.lti.messages import SCORE_SCOPE
from pictomark.connectors.lti.platforms import platforms_where
from pictomark.connectors.lti.visits import Visit, address


def public_keys(visit: Visit) -> Response:
    keys = [each.keys.public for each in platforms_where(visit.gateway.database)]
    return JSONResponse({"keys": keys})


def canvas_configuration(visit: Visit) -> Response:
    launch = address(visit.gateway, "launch")
    placement = {
        "placement": "assignment_selection",
        "message_type": "LtiDeepLinkingRequest",
        "target_link_uri": launch,
        "selection_width": 900,
        "selection_height": 700,
    }
    extension = {
        "platform": "canvas.instructure.com",
        "domain": urlsplit(launch).netloc,
        "privacy_level": "anonymous",
        "settings": {"text": "Pictomark", "placements": [placement]},
    }
    return JSONResponse(
        {
            "title": "Pictomark",
            "description": "Learners write about a picture, and are marked for relevance.",
            "oidc_initiation_url": address(visit.gateway, "login"),
            "target_link_uri": launch,
            "public_jwk_url": address(visit.gateway, "keys"),
            "scopes": [SCORE_SCOPE],
            "extensions": [extension],
        }
    )
