"""What a platform reads about the tool."""

from urllib.parse import urlsplit

from starlette.responses import JSONResponse, Response

from pictomark.server.lti.lti_request import LtiRequest, address
from pictomark.server.lti.messages import RESULT_SCOPE, SCORE_SCOPE
from pictomark.server.lti.platforms import platforms_where


def public_keys(lti_request: LtiRequest) -> Response:
    keys = [each.keys.public for each in platforms_where(lti_request.context.database)]
    return JSONResponse({"keys": keys})


def canvas_configuration(lti_request: LtiRequest) -> Response:
    launch = address(lti_request.context, "launch")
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
            "description": "Students write about a picture, and are marked for relevance.",
            "oidc_initiation_url": address(lti_request.context, "login"),
            "target_link_uri": launch,
            "public_jwk_url": address(lti_request.context, "keys"),
            "scopes": [SCORE_SCOPE, RESULT_SCOPE],
            "extensions": [extension],
        }
    )
