"""An LTI 1.3 tool. Only this module can be imported without the `lti` extra."""

from importlib.util import find_spec

from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp

from encoders.errors import ServiceError
from pictomark.gateway import Gateway
from workers.delivery.destinations import Destination
from workers.delivery.parcels import Parcel, Report

LTI = "lti"  # The kind of destination.
NEEDS_EXTRA = "LTI needs more packages. In the checkout: pip install '.[lti]'"


def is_installed() -> bool:
    return all(map(find_spec, ("jwt", "cryptography")))


def require_extra() -> None:
    if not is_installed():
        raise ServiceError(NEEDS_EXTRA)


def create_app(gateway: Gateway) -> ASGIApp:
    if not is_installed():
        return PlainTextResponse(NEEDS_EXTRA, 404)
    from pictomark.connectors.lti.app import create_tool

    return create_tool(gateway)


def send(destination: Destination, parcel: Parcel) -> Report:
    require_extra()
    from pictomark.connectors.lti.grades import send_score

    return send_score(destination, parcel)
