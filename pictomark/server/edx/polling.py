"""Keeping a puller at work on each registered queue, in a thread of its own.

Several servers can poll one queue: Open edX leases each item, and storing one twice is harmless.
"""

from contextlib import AbstractContextManager, suppress
from threading import Event, Thread

from pictomark.errors import PictomarkError
from pictomark.exams.background import in_background
from pictomark.exams.delivery.destinations import Destination
from pictomark.logs import describe
from pictomark.server.context import AppContext
from pictomark.server.edx.puller import Puller
from pictomark.server.edx.queues import registered_queues

POLL_SECONDS, LONGEST_REST_SECONDS = 1.0, 30.0
THE_QUEUE = "the queue"


class Polling:
    def __init__(self, context: AppContext, poll_seconds: float = POLL_SECONDS) -> None:
        self._context, self._poll_seconds, self._stopped = context, poll_seconds, Event()

    def running(self) -> AbstractContextManager[None]:
        return in_background(self._watch, self._stopped)

    def _watch(self) -> None:
        pullers: dict[int, Thread] = {}
        while not self._stopped.wait(self._poll_seconds):
            with suppress(PictomarkError):  # /ready reports a database that is down.
                for each in registered_queues(self._context.database):
                    if not (each.id in pullers and pullers[each.id].is_alive()):
                        pullers[each.id] = Thread(target=self._poll, args=(each.id,), daemon=True)
                        pullers[each.id].start()
        for thread in pullers.values():
            thread.join()

    def _poll(self, number: int) -> None:
        """Until the queue is removed or the database fails. Each turn reads its login afresh."""
        puller, rest = Puller(self._context), 0.0
        with suppress(PictomarkError):
            while not self._stopped.wait(rest):
                if not (found := registered_queues(self._context.database, only=number)):
                    return
                rest = self._turn(puller, found[0], rest)

    def _turn(self, puller: Puller, destination: Destination, last_rest: float) -> float:
        """Return how long to rest."""
        try:
            more = puller.pull(destination)
        except Exception as error:
            puller.report(destination, THE_QUEUE, describe(error))
            return min(max(2 * last_rest, self._poll_seconds), LONGEST_REST_SECONDS)
        puller.report(destination, THE_QUEUE, None)
        return 0 if more else self._poll_seconds
