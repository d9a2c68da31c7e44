"""A limit on a request's body, which holds whatever its headers claim."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import Message


def at_most(request: Request, most: int, too_large: str) -> Request:
    """Refuses at once a body that is declared too large, and any other when it grows so."""
    if int(request.headers.get("content-length", 0)) > most:
        raise HTTPException(413, too_large)
    received = 0

    async def counting() -> Message:
        nonlocal received
        message = await request.receive()
        if (received := received + len(message.get("body", b""))) > most:
            raise HTTPException(413, too_large)
        return message

    return Request(request.scope, counting)
