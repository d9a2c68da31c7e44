"""An LTI 1.3 tool. Only this module can be imported without the `lti` extra."""

from importlib.util import find_spec

from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp

from pictomark.errors import ServiceError
from pictomark.exams.delivery.attempts import Attempt, Delivery
from pictomark.exams.delivery.destinations import Destination
from pictomark.server.context import AppContext

LTI = "lti"  # The kind of destination.
NEEDS_EXTRA = "LTI needs more packages. In the checkout: pip install '.[lti]'"


def is_installed() -> bool:
    return all(map(find_spec, ("jwt", "cryptography")))


def require_extra() -> None:
    if not is_installed():
        raise ServiceError(NEEDS_EXTRA)


def create_app(context: AppContext) -> ASGIApp:
    if not is_installed():
        return PlainTextResponse(NEEDS_EXTRA, 404)
    from pictomark.server.lti.app import create_tool

    return create_tool(context)


def send(destination: Destination, delivery: Delivery) -> Attempt:
    require_extra()
    from pictomark.server.lti.grades import send_score

    return send_score(destination, delivery)
