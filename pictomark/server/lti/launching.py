"""The two steps of a launch: our login, and the platform's signed answer to it.

The nonce is the hash of a secret that stays in the browser, so only the browser that began a launch
can finish it. It keeps the secret in a partitioned cookie, and its script keeps copies in the tab's
and the platform's storage, for browsers that refuse even such a cookie.
"""

import secrets
from hashlib import sha256
from typing import ClassVar
from urllib.parse import urlencode

from starlette.responses import Response

from pictomark.server.lti import choosing, writing
from pictomark.server.lti.lti_request import LtiRequest, address, page
from pictomark.server.lti.messages import LinkingRequest
from pictomark.server.lti.platforms import Platform, RefusedError, platforms_named
from pictomark.server.lti.tickets import OPEN_AGAIN, Ticket
from pictomark.server.lti.verifying import accept_launch

_LOGIN_FIELDS = ("iss", "client_id", "login_hint", "lti_message_hint")


class State(Ticket):
    """Signed and not stored, so that a stranger's login writes nothing to the database."""

    SECONDS: ClassVar[int] = 600
    nonce: str
    storage_frame: str

    @property
    def secret_name(self) -> str:
        return f"__Host-lti-{self.nonce[:16]}"

    def storage(self, platform: Platform) -> dict[str, str]:
        login_url = platform.registration.login_url
        return {"key": self.secret_name, "frame": self.storage_frame, "loginUrl": login_url}


def log_in(lti_request: LtiRequest) -> Response:
    """It ignores target_link_uri, and so can't be made to redirect anywhere else."""
    sent = {name: lti_request.fields[name] for name in _LOGIN_FIELDS if lti_request.field(name)}
    if "iss" not in sent or "login_hint" not in sent:
        raise RefusedError("The login lacks iss or login_hint. Open the activity from your course.")
    found = platforms_named(lti_request.context.database, sent["iss"], sent.get("client_id"))
    if len(found) != 1:
        raise RefusedError(
            "This platform isn't registered. Ask your administrator to check the issuer and "
            "client id that Pictomark has for it."
        )
    platform, secret = found[0], secrets.token_urlsafe()
    state = State(
        nonce=_hashed(secret), storage_frame=lti_request.field("lti_storage_target")[:100]
    )
    query = {name: value for name, value in sent.items() if name.endswith("_hint")} | {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": platform.registration.client_id,
        "redirect_uri": address(lti_request.context, "launch"),
        "state": state.sealed(platform),
        "nonce": state.nonce,
    }
    login_url = platform.registration.login_url
    onward = f"{login_url}{'&' if '?' in login_url else '?'}{urlencode(query)}"
    storage = state.storage(platform)
    reply = page("login", platform, onward=onward, secret=secret, storage=storage, fields=sent)
    reply.headers["Set-Cookie"] = (
        f"{state.secret_name}={secret}; Max-Age={State.SECONDS}; "
        "Path=/; Secure; HttpOnly; SameSite=None; Partitioned"
    )
    return reply


def launch(lti_request: LtiRequest) -> Response:
    database = lti_request.context.database
    if "error" in lti_request.fields:
        raise RefusedError(f"Your course didn't confirm who you are. Sign in to it. {OPEN_AGAIN}")
    platform, state = State.opened(database, lti_request.field("state"))
    secret = lti_request.cookies.get(state.secret_name, lti_request.fields.get("secret"))
    if secret is None:
        fields = {name: lti_request.field(name) for name in ("state", "id_token")}
        return page("recall", platform, fields=fields, storage=state.storage(platform))
    if _hashed(secret) != state.nonce:
        raise RefusedError(
            f"This launch didn't begin in this browser, or the browser kept no record of it. "
            f"{OPEN_AGAIN} If that fails, allow cookies for this site."
        )
    message = accept_launch(
        database, platform.registration, lti_request.field("id_token"), state.nonce
    )
    if isinstance(message, LinkingRequest):
        return choosing.offer_prompts(lti_request.context, platform, message)
    return writing.open_activity(lti_request.context, platform, message)


def _hashed(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()
