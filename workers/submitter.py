"""The one way to give the workers work: store it, then wake them."""

import math
from collections.abc import Callable, Collection
from queue import SimpleQueue
from threading import Thread

from pictomark.db.database import Database
from pictomark.entries import Entry
from pictomark.exams.artifacts import ArtifactStore
from pictomark.exams.delivery.outbox import Route
from pictomark.exams.errands import ErrandKind, Json, add_errand, take_output
from pictomark.exams.exam import Exam, LockMode
from pictomark.exams.shown_prompts import ShownPrompt
from pictomark.exams.submission import Receipt, add_responses
from pictomark.settings import QueueSettings
from pictomark.workers.broker import celery_app, wake_workers


class Submitter:
    """When a submission returns, its responses are safe, whatever the broker does."""

    def __init__(
        self,
        database: Database,
        settings: QueueSettings,
        on_broker_down: Callable[[], None] = lambda: None,
    ) -> None:
        self.database, self.settings = database, settings
        self.artifacts = ArtifactStore(database, settings)
        self._app, self._on_broker_down = celery_app(settings), on_broker_down
        self._arrivals: SimpleQueue[int | None] = SimpleQueue()
        self._waker = Thread(target=self._keep_waking, daemon=True)
        self._waker.start()

    def close(self) -> None:
        """After the workers have been told of everything submitted."""
        self._arrivals.put(None)
        self._waker.join()
        self._app.close()

    def submit(
        self,
        exam: Exam,
        entries: Collection[Entry],
        *,
        revise: bool = False,
        route: Route | None = None,
        shown: ShownPrompt | None = None,
        awaited: bool = False,
    ) -> Receipt:
        receipt = add_responses(
            exam, entries, revise=revise, route=route, shown=shown, awaited=awaited
        )
        self.wake(receipt.new + receipt.revised)
        return receipt

    def ask(self, exam: Exam, kind: ErrandKind, given: Json) -> Json | None:
        """A quick errand's output, or None if no worker was free. Nothing of it is kept."""
        with exam.lock(LockMode.SHARED) as connection:
            errand = add_errand(connection, exam, kind, given)
        self.wake()
        return take_output(exam, errand)

    def wake(self, responses: int = 1) -> None:
        """From another thread, so that a broker in trouble slows no request."""
        if responses:
            self._arrivals.put(responses)

    def _keep_waking(self) -> None:
        arrived: list[int | None] = []
        while None not in arrived:
            arrived = [self._arrivals.get()]
            while not self._arrivals.empty():
                arrived.append(self._arrivals.get())
            batches = math.ceil(sum(filter(None, arrived)) / self.settings.batch_size)
            if batches and not wake_workers(self._app, batches):
                self._on_broker_down()
