"""Everything under /lti."""

from collections.abc import Awaitable, Callable

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from pictomark.errors import PictomarkError
from pictomark.server.context import AppContext
from pictomark.server.lti import choosing, describing, launching, writing
from pictomark.server.lti.lti_request import LtiRequest, explained, page, read_fields
from pictomark.server.lti.media import TicketedMedia
from pictomark.server.lti.throttle import Throttle

_NOTHING_HERE = "There is nothing to show here. Open the activity from your course."


def create_tool(context: AppContext) -> Starlette:
    def visited(
        answer: Callable[[LtiRequest], Response],
    ) -> Callable[[Request], Awaitable[Response]]:
        async def endpoint(request: Request) -> Response:
            from_elsewhere = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
            lti_request = LtiRequest(
                context, await read_fields(request), request.cookies, from_elsewhere
            )
            return await run_in_threadpool(answer, lti_request)

        return endpoint

    tool = Starlette(
        routes=[
            Route("/keys", visited(describing.public_keys)),
            Route("/canvas.json", visited(describing.canvas_configuration)),
            Route("/login", visited(launching.log_in), methods=["GET", "POST"]),
            Route("/launch", visited(launching.launch), methods=["POST"]),
            Route("/choose", visited(choosing.choose), methods=["POST"]),
            Route("/reopen", visited(writing.ask_for_ticket)),
            Route("/reopen", visited(writing.reopen), methods=["POST"]),
            Route("/submit", visited(writing.submit), methods=["POST"]),
            Route("/media/{ticket}", TicketedMedia(context.database).serve),
        ],
        middleware=[Middleware(Throttle)],
        exception_handlers=dict.fromkeys(
            (PictomarkError, HTTPException, ClientDisconnect, Exception), _problem_page
        ),
    )
    tool.router.redirect_slashes = False
    return tool


async def _problem_page(_: Request, error: Exception) -> Response:
    if isinstance(error, ClientDisconnect):
        return Response(status_code=400)
    if isinstance(error, HTTPException):
        status = error.status_code
        problem = _NOTHING_HERE if status in (404, 405) else error.detail
    else:
        status, problem = explained(error)
    return page("problem", None, status, problem=problem)
