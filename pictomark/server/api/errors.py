"""Every error is JSON with one field, `detail`: a sentence that names the cause."""

import json
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel

from pictomark.errors import PictomarkError
from pictomark.server.statuses import told

PROBLEMS_NAMED = 5
_MEANINGS = {
    400: "The body can't be read.",
    401: "The key is missing, unknown or revoked.",
    403: "This key isn't allowed to do this.",
    404: "Your organisation has nothing of that name.",
    409: "It contradicts what is stored. Nothing has changed.",
    413: "The body is over the limit.",
    422: "Something in the request is wrong. Nothing has changed.",
    429: "Too many requests. Retry-After says how long to wait.",
    503: "The database can't be reached. It is safe to send the request again.",
}


class Problem(BaseModel):
    detail: str


ERRORS: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem, "description": meaning} for status, meaning in _MEANINGS.items()
}


def json_reply(
    content: object, status: int = 200, headers: Mapping[str, str] | None = None
) -> Response:
    """In ASCII, since half a surrogate pair has no UTF-8."""
    return Response(json.dumps(content, separators=(",", ":")), status, headers, "application/json")


def refusal(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    return json_reply({"detail": detail}, status, headers)


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(PictomarkError)
    async def ours(_: Request, error: PictomarkError) -> Response:
        return refusal(*told(error))

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        problems = [
            f"{'.'.join(str(part)[:60] for part in each['loc'])}: {each['msg']}"
            for each in error.errors()[:PROBLEMS_NAMED]
        ]
        return refusal(422, "; ".join(problems) + ".")
