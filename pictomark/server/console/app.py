"""The console as a part of the server."""

from fastapi import APIRouter, FastAPI
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from pictomark.accounts.sessions import SESSION_HOURS
from pictomark.server.console import ROOT
from pictomark.server.console.assets import serve_asset
from pictomark.server.console.headers import SafetyHeaders
from pictomark.server.console.page_request import PageRequest
from pictomark.server.console.pages import (
    access,
    calibrating,
    candidate,
    copies,
    deliveries,
    exporting,
    gradebook,
    importing,
    managing,
    overview,
    people,
    pictures,
    prompt,
    records,
    review,
    runs,
    setting_up,
    trying,
)
from pictomark.server.context import AppContext
from pictomark.server.media import Media

PARTS = (
    *(access, people, overview, setting_up, prompt, importing, managing, pictures),
    *(trying, review, candidate, calibrating, runs, records, deliveries),
    *(gradebook, exporting, copies),
)


def add_console(app: FastAPI, context: AppContext) -> None:
    routes = [Route("/static/{name}", serve_asset)]
    routes += [route for part in PARTS for route in part.pages.routes]
    console = Starlette(routes=routes, exception_handlers={HTTPException: _no_such_page})
    console.router.redirect_slashes = False
    console.state.context = context
    console.state.media = Media(context.database, 3_600 * SESSION_HOURS)

    doors = APIRouter(include_in_schema=False)
    for path in "/", ROOT:
        doors.add_api_route(path, _to_the_console)
    app.include_router(doors)
    app.mount(ROOT, SafetyHeaders(console))


async def _to_the_console() -> Response:
    return RedirectResponse(f"{ROOT}/", 303)


def _no_such_page(http: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    return PageRequest(http).refuse(error.status_code, "The console has no such page.")
