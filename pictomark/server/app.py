"""Everything that `pictomark serve` answers."""

from importlib.metadata import version

from fastapi import FastAPI

from pictomark.server import lti
from pictomark.server.api import exams, operations, responses
from pictomark.server.api.errors import handle_errors
from pictomark.server.api.gate import Gate
from pictomark.server.console.app import add_console
from pictomark.server.context import AppContext


def create_app(context: AppContext) -> FastAPI:
    app = FastAPI(
        title="Pictomark",
        summary="Checks that candidates' texts are about their pictures.",
        version=version("pictomark"),
        docs_url=None,  # These two pages load their scripts from the internet.
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        telemetry={"auto_configure": False, "logs": False},  # It would export learners' text.
    )
    app.state.context = context
    app.add_middleware(Gate, context=context)
    handle_errors(app)
    for part in exams, responses, operations:
        app.include_router(part.router)
    app.mount("/lti", lti.create_app(context))
    add_console(app, context)
    return app
