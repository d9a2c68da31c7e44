"""What every way into a running server shares: the database, and the one path of submission."""

import math
from collections.abc import Collection
from queue import SimpleQueue
from threading import Event, Thread

from pictomark.db.database import Database
from pictomark.entries import Entry
from pictomark.exams.artifacts import ArtifactStore
from pictomark.exams.delivery.outbox import Route
from pictomark.exams.exam import Exam
from pictomark.exams.submission import Receipt, add_responses, store_submission
from pictomark.settings import QueueSettings
from pictomark.workers.broker import celery_app, wake_workers


class AppContext:
    def __init__(self, database: Database, settings: QueueSettings) -> None:
        self.database, self.settings = database, settings
        self.artifacts = ArtifactStore(database, settings)
        self.stopping = Event()  # Once it is set, no request waits for a result.
        self._arrivals: SimpleQueue[int | None] = SimpleQueue()
        self._waker = Thread(target=self._keep_waking, daemon=True)
        self._waker.start()

    def close(self) -> None:
        self._arrivals.put(None)
        self._waker.join()

    def create_exam(self, organisation: str, name: str) -> Exam:
        """Or find it, if it exists."""
        return store_submission(self.artifacts, organisation, name, [], {}).exam

    def submit(
        self,
        exam: Exam,
        entries: Collection[Entry],
        *,
        revise: bool = False,
        route: Route | None = None,
    ) -> Receipt:
        """When it returns, the responses are safe."""
        receipt = add_responses(exam, entries, revise=revise, route=route)
        self.wake(receipt.new + receipt.revised)
        return receipt

    def wake(self, responses: int) -> None:
        """From another thread, so that a broker in trouble slows no request."""
        if responses:
            self._arrivals.put(responses)

    def _keep_waking(self) -> None:
        app = celery_app(self.settings)
        while True:
            arrived = [self._arrivals.get()]
            while not self._arrivals.empty():
                arrived.append(self._arrivals.get())
            if None in arrived:
                return app.close()  # type: ignore[no-any-return]
            wake_workers(app, math.ceil(sum(filter(None, arrived)) / self.settings.batch_size))
