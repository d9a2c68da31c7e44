"""Registering a queue, once its server has been asked what it is and has taken the login."""

from pictomark.entries import require_name
from pictomark.errors import ConflictError, InputError
from pictomark.exams.delivery.destinations import add_destination, editing_settings, require_address
from pictomark.exams.exam import Exam
from pictomark.server.edx.queues import EDX, Queue, registered_queues
from pictomark.server.edx.session import Account, Generation, generation_at


def checked_queue(
    address: str,
    name: str,
    username: str,
    password: str,
    points: int | None = None,
    allow_http: bool = False,
) -> Queue:
    require_address(address, allow_http=allow_http)
    if "?" in address or "#" in address:
        raise InputError("Give the server's own address, such as https://lms.example.org.")
    for kind, given in ("queue's name", name), ("username", username):
        require_name(kind, given)
    address = address.rstrip("/").removesuffix("/xqueue")
    generation = generation_at(address)
    if generation is Generation.SUBMISSIONS:
        points = None
    elif points is None:
        raise InputError(
            "That server is the old XQueue, which doesn't say what a problem is worth. "
            "Add --points, with the `points` of the problems' <textbox>."
        )
    queue = Queue(Account(address, generation, username, password), name, points)
    queue.check()
    return queue


def register(queue: Queue, exam: Exam) -> int:
    """Return its destination's number. One that is known keeps it, and takes the new login."""
    database, address, settings = exam.database, queue.account.address, queue.as_settings()
    for known in registered_queues(database):
        if (known.address, Queue.of(known).name) == (address, queue.name):
            if known.exam_id != exam.id:
                raise ConflictError(
                    f"Destination {known.id} already pulls that queue, for another exam. "
                    "Remove it, or give this exam's problems a queue of their own."
                )
            with editing_settings(database, known.id) as stored:
                stored.update(settings)
            return known.id
    return add_destination(database, exam.organisation, EDX, address, settings, exam.id).id
