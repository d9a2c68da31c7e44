"""A real HTTP server on loopback, and a platform's view of it."""

from contextlib import closing, contextmanager
from dataclasses import dataclass
from threading import Event

import urllib3

from pictomark.accounts.keys import create_key
from pictomark.exams.background import in_background
from pictomark.exams.delivery.attempts import destinations_with_work
from pictomark.exams.delivery.dispatcher import Dispatcher
from pictomark.server.app import create_app
from pictomark.server.context import AppContext
from pictomark.server.listener import address_of, listen, serving
from pictomark.server.services import SENDERS
from pictomark.workers.heartbeat import Heartbeat
from tests.queueing import Desk


@contextmanager
def working(desk):
    """As if a worker were running."""
    stopped = Event()

    def work():
        while not stopped.wait(0.02):
            desk.loop.work()

    with Heartbeat(desk.loop, "cpu").beating(), in_background(work, stopped):
        yield


@dataclass
class Site:
    desk: Desk
    context: AppContext
    url: str
    key: str
    http: urllib3.PoolManager

    @classmethod
    @contextmanager
    def running(cls, desk, **changes):
        with listen("127.0.0.1", 0) as listener, urllib3.PoolManager(retries=False) as http:
            url = address_of(listener)
            settings = desk.settings.model_copy(update={"public_url": url, **changes})
            context = AppContext(desk.database, settings)
            with closing(context), serving(listener, create_app(context)):
                yield cls(desk, context, url, create_key(desk.database, "default", "tests"), http)

    def call(self, method, path, status=200, key=None, headers=None, **options):
        sent = {"Authorization": f"Bearer {key or self.key}", **(headers or {})}
        reply = self.http.request(method, self.url + path, headers=sent, **options)
        assert reply.status == status, reply.data
        return reply.json()

    def scoring(self):
        return working(self.desk)

    def deliver(self):
        """Whatever is due now."""
        for destination in destinations_with_work(self.desk.database):
            Dispatcher(self.context.artifacts, SENDERS).serve(destination)
