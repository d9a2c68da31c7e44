"""Opening the database for a command. SQLAlchemy loads only then, which keeps `--help` quick."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from pictomark.settings import QueueSettings

if TYPE_CHECKING:
    from pictomark.db.database import Database
    from pictomark.exams.exam import Exam

INCOMPLETE = 3  # An exit status.


def open_database(settings: QueueSettings) -> "Database":
    from pictomark.db.database import Database

    return Database(settings)


@contextmanager
def open_exam(settings: QueueSettings, name: str) -> "Iterator[Exam]":
    from pictomark.exams.exam import Exam

    with open_database(settings) as database:
        yield Exam.named(database, settings.organisation, name)
