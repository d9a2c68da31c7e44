"""The checks that come before a request's body is read: its key, its rate and its size."""

import math

from fastapi import Depends, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.security import HTTPBearer
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from pictomark.accounts.keys import Key, key_for
from pictomark.encoders.pictures import MAX_BYTES
from pictomark.errors import PictomarkError
from pictomark.server.api.errors import refusal
from pictomark.server.bodies import at_most
from pictomark.server.context import AppContext
from pictomark.server.rates import RateLimit
from pictomark.server.statuses import told

MAX_JSON_BYTES = 30_000_000
MAX_UPLOAD_BYTES = MAX_BYTES + 1_000_000
NEEDS_KEY = Depends(HTTPBearer(auto_error=False))  # For OpenAPI's sake. The Gate does the checking.
_NO_KEY = "Send a valid key, as in `Authorization: Bearer KEY`. `pictomark keys create` makes one."


class Gate:
    def __init__(self, app: ASGIApp, context: AppContext) -> None:
        self._app, self._database = app, context.database
        self._rate = context.settings.requests_per_second
        self._limit = RateLimit(self._rate, burst=2 * self._rate)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not scope["path"].startswith(("/v1", "/metrics")):
            await self._app(scope, receive, send)
            return
        request = Request(scope, receive)
        most = MAX_UPLOAD_BYTES if _is_upload(request) else MAX_JSON_BYTES
        too_large = f"The body is over {most // 10**6} MB. Send less at a time."
        try:
            if not (refused := await self._check_key(request)):
                request = at_most(request, most, too_large)
        except PictomarkError as error:
            refused = refusal(*told(error))
        except HTTPException as error:
            refused = refusal(error.status_code, error.detail)
        await (refused or self._app)(scope, request.receive, send)

    async def _check_key(self, request: Request) -> Response | None:
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        key = None
        if scheme.lower() == "bearer":
            key = await run_in_threadpool(key_for, self._database, secret.strip())
        if key is None:
            return refusal(401, _NO_KEY, {"WWW-Authenticate": "Bearer"})
        if key.for_metrics != request.scope["path"].startswith("/metrics"):
            return refusal(
                403,
                "/metrics needs a key made with --metrics. Such a key can't be used for "
                "anything else.",
            )
        if wait := self._limit.wait_for(key.id):
            headers = {"Retry-After": str(math.ceil(wait))}
            return refusal(429, f"A key may make {self._rate:,} requests a second.", headers)
        request.state.key = key
        return None


def _is_upload(request: Request) -> bool:
    multipart = request.headers.get("content-type", "").startswith("multipart/")
    return multipart and request.scope["path"].split("/")[4:5] == ["prompts"]


def key_of(request: Request) -> Key:
    key: Key = request.state.key
    return key


def context_of(request: Request) -> AppContext:
    context: AppContext = request.app.state.context
    return context
