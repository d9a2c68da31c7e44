"""A browser's request, read within limits, and the page that answers it."""

import secrets
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import parse_qsl

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from pictomark.errors import PictomarkError
from pictomark.logs import describe, event_log
from pictomark.server.bodies import at_most
from pictomark.server.context import AppContext
from pictomark.server.lti.platforms import Platform, RefusedError
from pictomark.server.lti.tickets import OPEN_AGAIN
from pictomark.server.statuses import UNAVAILABLE, told
from pictomark.templating import templates_in

MAX_BODY_BYTES = 2_000_000  # Room for a text well past its limit, so that we can hand it back.
MAX_FIELDS = 50
TOO_LARGE = "That is too much to send. Go back, and shorten your text."
_TEMPLATES = templates_in(__package__)
log = event_log("lti")


class LtiRequest(NamedTuple):
    context: AppContext
    fields: Mapping[str, str]
    cookies: Mapping[str, str]
    from_elsewhere: bool  # The browser says that another site's page sent it.

    def field(self, name: str) -> str:
        return self.fields.get(name, "")

    def ticket(self) -> str:
        """Another site could offer its owner's ticket, to have a visitor write in their name."""
        if self.from_elsewhere:
            raise RefusedError(f"This form came from another site. {OPEN_AGAIN}")
        return self.field("ticket")


def address(context: AppContext, path: str) -> str:
    """From the settings, and never from a request's Host header."""
    return f"{context.settings.public_url}/lti/{path}"


async def read_fields(request: Request) -> dict[str, str]:
    body = await at_most(request, MAX_BODY_BYTES, TOO_LARGE).body()
    encoded = body if request.method == "POST" else request.scope["query_string"]
    try:
        return dict(parse_qsl(encoded.decode(errors="replace"), True, max_num_fields=MAX_FIELDS))
    except ValueError:
        raise HTTPException(400, "The form has too many fields.") from None


def page(name: str, platform: Platform | None, status: int = 200, **values: object) -> Response:
    """A platform's page can be framed only by that platform."""
    nonce = secrets.token_urlsafe()
    policy = "default-src 'none'; base-uri 'none'; img-src 'self'; media-src 'self'; "
    policy += "connect-src 'self'; "
    policy += f"style-src 'nonce-{nonce}'; script-src 'nonce-{nonce}'"
    if platform:
        policy += f"; frame-ancestors {' '.join(platform.registration.origins)}"
    headers = {
        "Content-Security-Policy": policy,
        "Cache-Control": "private, no-cache",  # With no-store, Back would lose what was typed.
        "Referrer-Policy": "strict-origin",
        "X-Content-Type-Options": "nosniff",
    }
    html = _TEMPLATES.get_template(f"{name}.html").render(values, csp_nonce=nonce)
    return HTMLResponse(html.encode(errors="replace"), status, headers)


def explained(error: Exception) -> tuple[int, str]:
    """The status, and what the visitor may be told."""
    if isinstance(error, RefusedError):
        log.warning("lti_refused", "{reason}", reason=str(error))
        return 403, str(error)
    if isinstance(error, PictomarkError):
        return told(error)
    log.error("outage", "An LTI page failed: {problem}", problem=describe(error))
    return 503, UNAVAILABLE
