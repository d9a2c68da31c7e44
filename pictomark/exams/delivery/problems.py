"""What goes wrong at a destination before there is any delivery to bear the error.

They are kept with its settings, each message with the things that it is true of.
"""

from dataclasses import dataclass

from pictomark.db.database import Database
from pictomark.errors import name_a_few
from pictomark.exams.delivery.destinations import Destination, destinations_where, editing_settings

_PROBLEMS = "problems"


@dataclass(frozen=True)
class DestinationProblem:
    destination: int
    message: str
    subjects: str


def set_problem(
    database: Database, destination: Destination, subject: str, message: str | None
) -> bool:
    """None clears the subject's problem. Return whether that is news to `destination`."""
    known = destination.settings.get(_PROBLEMS, {})
    if message == next((each for each, subjects in known.items() if subject in subjects), None):
        return False
    with editing_settings(database, destination.id) as settings:
        problems = {
            each: others
            for each, subjects in settings.get(_PROBLEMS, {}).items()
            if (others := [other for other in subjects if other != subject])
        }
        if message:
            problems.setdefault(message, []).append(subject)
        settings[_PROBLEMS] = problems
    return True


def dismiss_problems(database: Database, destination: Destination) -> None:
    with editing_settings(database, destination.id) as settings:
        settings.pop(_PROBLEMS, None)


def problems_of(destination: Destination) -> list[DestinationProblem]:
    return [
        DestinationProblem(destination.id, message, name_a_few(subjects))
        for message, subjects in destination.settings.get(_PROBLEMS, {}).items()
    ]


def all_problems(database: Database) -> list[DestinationProblem]:
    return [problem for each in destinations_where(database) for problem in problems_of(each)]
