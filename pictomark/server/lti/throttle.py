"""A limit on how often one address may come. Anyone can reach these pages, with no key."""

import math

from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from pictomark.server.lti.lti_request import page
from pictomark.server.rates import RateLimit

# A school has one address, and a launch takes three requests or more: room for 1,000 at once.
PER_SECOND, BURST = 50, 5_000
TOO_MANY = "Too many requests have come from your network. Wait a moment, and then try again."


class Throttle:
    def __init__(self, app: ASGIApp) -> None:
        self._app, self._limit = app, RateLimit(PER_SECOND, BURST)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        client, app = Request(scope).client, self._app
        # Counted apart, so that a flood of launches keeps nobody from handing in.
        caller = client and client.host, scope["path"].endswith("/submit")
        if wait := self._limit.wait_for(caller):
            app = page("problem", None, 429, problem=TOO_MANY)
            app.headers["Retry-After"] = str(math.ceil(wait))
        await app(scope, receive, send)
