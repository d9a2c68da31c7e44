"""The parts of `pictomark serve` besides its workers, started and stopped together."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from pictomark.accounts.links import LINK_HOURS, first_link
from pictomark.db.database import Database
from pictomark.exams.delivery.destinations import WEBHOOK
from pictomark.exams.delivery.dispatcher import Dispatcher, Sender
from pictomark.exams.expiry import deleting_expired
from pictomark.logs import event_log
from pictomark.server import lti, webhooks
from pictomark.server.app import create_app
from pictomark.server.console import link_to
from pictomark.server.context import AppContext
from pictomark.server.edx import grading
from pictomark.server.edx.polling import Polling
from pictomark.server.edx.queues import EDX
from pictomark.server.listener import address_of, listen, serving
from pictomark.settings import QueueSettings
from pictomark.workers.scheduler import scheduling

SENDERS: dict[str, Sender] = {WEBHOOK: webhooks.send, EDX: grading.send, lti.LTI: lti.send}
log = event_log("http")
_FIRST_START = (
    "To open the examiners' console, choose the first administrator's name and password here. "
    f"The link works once, within {LINK_HOURS} hours.\n{{link}}"
)


@contextmanager
def services(settings: QueueSettings, host: str, port: int) -> Iterator[AppContext]:
    """The context's settings always have a public_url, which doesn't end in a slash."""
    with ExitStack() as stack:
        listener = stack.enter_context(listen(host, port))
        public_url = (settings.public_url or address_of(listener)).rstrip("/")
        settings = settings.model_copy(update={"public_url": public_url})
        database = stack.enter_context(Database(settings))
        database.require_writable()
        context = stack.enter_context(closing(AppContext(database, settings)))
        stack.enter_context(Dispatcher(context.artifacts, SENDERS).running())
        stack.enter_context(deleting_expired(database))
        stack.enter_context(Polling(context).running())
        stack.enter_context(serving(listener, create_app(context)))
        log.info("listening", "Listening on {url}.", url=address_of(listener))
        if secret := first_link(database, settings.organisation):
            # Not in the log, which is shipped to places that shouldn't hold a way in.
            print(_FIRST_START.format(link=link_to(public_url, secret)), flush=True)
        stack.enter_context(scheduling(database, settings))
        stack.callback(context.stopping.set)
        yield context
