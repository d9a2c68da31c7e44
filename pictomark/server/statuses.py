"""How our errors are told over HTTP."""

from pictomark.errors import ConflictError, InputError, NotFoundError, PictomarkError
from pictomark.logs import event_log

UNAVAILABLE = "Pictomark can't do that just now, and has lost nothing. Try again shortly."
log = event_log("http")


def told(error: PictomarkError) -> tuple[int, str]:
    """The status, and the message. One about our own workings goes to the log instead."""
    for kind, status in (NotFoundError, 404), (ConflictError, 409), (InputError, 422):
        if isinstance(error, kind):
            return status, str(error)
    log.error("outage", "{problem}", problem=str(error))
    return 503, UNAVAILABLE
