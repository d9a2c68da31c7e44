"""A limit on a request's body, which holds whatever its headers claim."""

from starlette.exceptions import HTTPException
from starlette.types import Message, Receive


def at_most(receive: Receive, most: int, too_large: str) -> Receive:
    received = 0

    async def counting() -> Message:
        nonlocal received
        message = await receive()
        if (received := received + len(message.get("body", b""))) > most:
            raise HTTPException(413, too_large)
        return message

    return counting
