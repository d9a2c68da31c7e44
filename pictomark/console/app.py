"""The console as a part of the server."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import APIRouter, FastAPI
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from pictomark.console import ROOT
from pictomark.console.assets import serve_asset
from pictomark.console.backstage import Backstage
from pictomark.console.headers import SafetyHeaders
from pictomark.console.pages import (
    access,
    calibrating,
    importing,
    overview,
    people,
    pictures,
    records,
    review,
    runs,
    setting_up,
    trying,
)
from pictomark.console.visit import Visit
from pictomark.gateway import Gateway
from pictomark.web.media import Media
from workers.people.sessions import SESSION_HOURS

PARTS = (
    *(access, people, overview, setting_up, importing, pictures),
    *(trying, review, calibrating, runs, records),
)


def add_console(app: FastAPI, gateway: Gateway) -> None:
    routes = [Route("/static/{name}", serve_asset)]
    routes += [route for part in PARTS for route in part.pages.routes]
    console = Starlette(routes=routes, exception_handlers={HTTPException: _no_such_page})
    console.router.redirect_slashes = False
    backstage = Backstage(gateway)
    console.state.gateway, console.state.backstage = gateway, backstage
    console.state.media = Media(gateway.database, 3_600 * SESSION_HOURS)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:  # A mounted application gets none.
        backstage.start()
        yield
        await run_in_threadpool(backstage.close)

    doors = APIRouter(lifespan=lifespan, include_in_schema=False)
    for path in "/", ROOT:
        doors.add_api_route(path, _to_the_console)
    app.include_router(doors)
    app.mount(ROOT, SafetyHeaders(console))


async def _to_the_console() -> Response:
    return RedirectResponse(f"{ROOT}/", 303)


def _no_such_page(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    return Visit(request).refuse(error.status_code, "The console has no such page.")
