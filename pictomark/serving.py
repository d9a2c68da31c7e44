"""The parts of `pictomark serve` besides its workers, started and stopped together."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from pictomark.connectors import lti, webhooks
from pictomark.connectors.edx import grading
from pictomark.connectors.edx.polling import Polling
from pictomark.connectors.edx.queues import EDX
from pictomark.console import link_to
from pictomark.gateway import Gateway
from pictomark.web.app import create_app
from pictomark.web.server import address_of, listen, serving
from workers.delivery.courier import Courier, Sender
from workers.delivery.destinations import WEBHOOK
from workers.logs import event_log
from workers.people.links import LINK_HOURS, first_link
from workers.processes.scheduler import scheduling
from workers.settings import QueueSettings
from workers.store.database import Database

SENDERS: dict[str, Sender] = {WEBHOOK: webhooks.send, EDX: grading.send, lti.LTI: lti.send}
log = event_log("http")
_FIRST_START = (
    "To open the examiners' console, choose the first administrator's name and password here. "
    f"The link works once, within {LINK_HOURS} hours.\n{{link}}"
)


@contextmanager
def services(settings: QueueSettings, host: str, port: int) -> Iterator[Gateway]:
    """The gateway's settings always have a public_url, which doesn't end in a slash."""
    with ExitStack() as stack:
        listener = stack.enter_context(listen(host, port))
        public_url = (settings.public_url or address_of(listener)).rstrip("/")
        settings = settings.model_copy(update={"public_url": public_url})
        database = stack.enter_context(Database(settings))
        gateway = stack.enter_context(closing(Gateway(database, settings)))
        stack.enter_context(Courier(gateway.library, SENDERS).running())
        stack.enter_context(Polling(gateway).running())
        stack.enter_context(serving(listener, create_app(gateway)))
        log.info("listening", "Listening on {url}.", url=address_of(listener))
        if secret := first_link(database, settings.organisation):
            # Not in the log, which is shipped to places that shouldn't hold a way in.
            print(_FIRST_START.format(link=link_to(public_url, secret)), flush=True)
        stack.enter_context(scheduling(database, settings))
        stack.callback(gateway.stopping.set)
        yield gateway
