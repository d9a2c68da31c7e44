"""The tokens that let us use a platform's gradebook, each kept until it nearly expires."""

import json
import re
import secrets
import time
from urllib.parse import urlencode

from pictomark.errors import ServiceError
from pictomark.server.lti.platforms import Platform
from pictomark.server.outgoing import request

USUAL_SECONDS, MARGIN_SECONDS = 3_600, 60
# By the id of our key, which is one platform's alone, and the scope.
_KEPT: dict[tuple[str, str], tuple[str, float]] = {}


class ScopeRefusedError(ServiceError):
    """The platform's administrator hasn't given the tool that permission."""


def access_token(platform: Platform, scope: str) -> str:
    """Each scope has its own token, because Canvas gives none if it refuses any scope."""
    key = platform.keys.public["kid"], scope
    token, until = _KEPT.get(key, ("", 0))
    if not token or time.monotonic() >= until:
        token, seconds = _ask_for_token(platform, scope)
        _KEPT[key] = token, time.monotonic() + seconds - MARGIN_SECONDS
    return token


def forget_token(platform: Platform, scope: str) -> None:
    _KEPT.pop((platform.keys.public["kid"], scope), None)


def _ask_for_token(platform: Platform, scope: str) -> tuple[str, float]:
    registration = platform.registration
    claims = {"iss": registration.client_id, "sub": registration.client_id}
    claims |= {"aud": registration.token_audience, "jti": secrets.token_hex(16)}
    form = {
        "grant_type": "client_credentials",
        "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
        "client_assertion": platform.keys.sign(claims),
        "scope": scope,
    }
    headers = {"Content-Type": "application/x-www-form-urlencoded", "Accept": "application/json"}
    reply = request("POST", registration.token_url, headers, urlencode(form).encode())
    if not reply.ok:  # The request names no learner, so the reason can be logged.
        kind = ScopeRefusedError if b"invalid_scope" in reply.body else ServiceError
        raise kind(
            f"The platform gave no access token (HTTP {reply.status}: {reply.reason}). Check that "
            "it can fetch /lti/keys, and that it lets the tool write grades."
        )
    try:
        granted = json.loads(reply.body)
        if re.fullmatch(r"[!-~]+", token := granted["access_token"]):
            return token, float(granted.get("expires_in") or USUAL_SECONDS)
    except (ValueError, TypeError, KeyError):
        pass
    raise ServiceError("The platform's reply holds no access token. Check its --token-url.")
