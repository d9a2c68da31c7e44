"""Everything that `pictomark serve` answers."""

from importlib.metadata import version

from fastapi import FastAPI

from pictomark.api import exams, operations, responses
from pictomark.api.errors import handle_errors
from pictomark.api.gate import Gate
from pictomark.connectors import lti
from pictomark.console.app import add_console
from pictomark.gateway import Gateway


def create_app(gateway: Gateway) -> FastAPI:
    app = FastAPI(
        title="Pictomark",
        summary="Checks that learners' texts are about their pictures.",
        version=version("pictomark"),
        docs_url=None,  # These two pages load their scripts from the internet.
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        telemetry={"auto_configure": False, "logs": False},  # It would export learners' text.
    )
    app.state.gateway = gateway
    app.add_middleware(Gate, gateway=gateway)
    handle_errors(app)
    for part in exams, responses, operations:
        app.include_router(part.router)
    app.mount("/lti", lti.create_app(gateway))
    add_console(app, gateway)
    return app
