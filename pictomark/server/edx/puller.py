"""Taking one queue's items into its exam, and moving aside any that would block the rest."""

from sqlalchemy import select

from pictomark.db.delivery_tables import deliveries
from pictomark.db.tables import LIVE, exams, jobs, responses
from pictomark.errors import NotFoundError, ServiceError
from pictomark.exams.delivery.destinations import Destination
from pictomark.exams.delivery.outbox import UNSENT
from pictomark.exams.delivery.problems import set_problem
from pictomark.exams.exam import Exam
from pictomark.logs import describe, event_log
from pictomark.server.context import AppContext
from pictomark.server.edx.grading import route_back
from pictomark.server.edx.items import FULL_LENGTH, Item
from pictomark.server.edx.queues import Queue

HANDED_BACK = (
    "Pictomark couldn't score it, or Open edX refused its result. It was handed back ungraded. "
    "If Open edX has marked it as failed, correct the cause and reset it there."
)
log = event_log("edx")


class Puller:
    """Once an item's lease lapses, edx-submissions offers nothing else until it is answered.

    So the same header twice running is an item in the way. XQueue never repeats a header.
    """

    def __init__(self, context: AppContext) -> None:
        self._context, self._database = context, context.database
        # Of the last item:
        self._header: str | None = None
        self._response_id: str | None = None  # None if it couldn't be stored.
        self._stuck = False

    def pull(self, destination: Destination) -> bool:
        """Deal with the next item. Return whether to ask again at once."""
        queue = Queue.of(destination)
        if (item := queue.take()) is None:
            self._header = None
            return False
        if item.header != self._header:
            self._response_id = self._store(destination, item)
            self._header, self._stuck = item.header, False
        elif self._stuck:
            self._header = None
            queue.hand_back(item.header)
            if self._response_id:
                self.report(destination, _subject(item), HANDED_BACK)
        else:
            # It is handed back only if it is offered once more: it may just have been answered.
            self._stuck = not self._on_its_way(destination)
            return self._stuck
        return True

    def report(self, destination: Destination, subject: str, problem: str | None) -> None:
        """None says that all is well with the subject. A lasting problem is logged once."""
        if set_problem(self._database, destination, subject, problem) and problem:
            message = "Open edX destination {destination} has a problem: {problem}"
            log.error("edx_problem", message, destination=destination.id, problem=problem)

    def _store(self, destination: Destination, item: Item) -> str | None:
        """One that can't be stored stays with Open edX, ungraded, and is offered again."""
        try:
            entry, route = item.entry(destination.address), route_back(destination, item.header)
            receipt = self._context.submit(self._exam(destination), [entry], route=route)
        except ServiceError:  # The database's trouble, and not this item's.
            raise
        except Exception as error:
            self.report(destination, _subject(item), f"Left ungraded. {describe(error)}")
            return None
        self.report(destination, _subject(item), None)
        if receipt.new and FULL_LENGTH in entry.columns:
            message = "A text from Open edX destination {destination} was cut to the limit."
            log.warning("edx_text_cut", message, destination=destination.id)
        return entry.response.response_id

    def _exam(self, destination: Destination) -> Exam:
        for exam in Exam.where(self._database, exams.c.id == destination.exam_id):
            return exam
        raise NotFoundError("The exam has been erased.")

    def _on_its_way(self, destination: Destination) -> bool:
        """Whether the last item still waits to be scored or sent, with nothing gone wrong."""
        if self._response_id is None:
            return False
        live_job = (jobs.c.response_id == responses.c.id) & (jobs.c.lane == LIVE)
        sound = (
            select(deliveries.c.id)
            .select_from(deliveries.join(responses).outerjoin(jobs, live_job))
            .where(deliveries.c.destination_id == destination.id)
            .where(responses.c.exam_id == destination.exam_id)
            .where(responses.c.name == self._response_id)
            .where(UNSENT, deliveries.c.error.is_(None), jobs.c.failure.is_(None))
        )
        with self._database.reading() as connection:
            return connection.scalar(sound) is not None


def _subject(item: Item) -> str:
    return f"submission {item.number}"
