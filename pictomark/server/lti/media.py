"""Serving prompts' pictures and clips to the pages of a launch."""

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from pictomark.db.database import Database
from pictomark.server.lti.platforms import Platform
from pictomark.server.lti.tickets import Ticket
from pictomark.server.media import Media


class Viewing(Ticket):
    """The one ticket that travels in an address. It opens a picture, and nothing else."""

    digest: str
    small: bool = False
    part: int = 0

    def path(self, platform: Platform) -> str:
        return f"media/{self.sealed(platform)}"


class TicketedMedia:
    def __init__(self, database: Database) -> None:
        self._database, self._media = database, Media(database, Ticket.SECONDS)

    async def serve(self, request: Request) -> Response:
        sealed = request.path_params["ticket"]
        _, ticket = await run_in_threadpool(Viewing.opened, self._database, sealed)
        return await self._media.serve(request, ticket.digest, ticket.small, ticket.part)
