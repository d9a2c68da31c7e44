"""Deleting what has had its time: sessions, links, sign-in attempts, errands and uploads."""

from contextlib import AbstractContextManager, suppress
from threading import Event

from sqlalchemy import delete, exists, select

from pictomark.db.database import Database
from pictomark.db.dialects import clock
from pictomark.db.people_tables import attempts, links, replies, sessions
from pictomark.db.review_tables import attentions, errands, uploads
from pictomark.errors import ServiceError
from pictomark.exams.background import in_background

SECONDS_BETWEEN = 20


def delete_expired(database: Database) -> None:
    for table in uploads, errands, attentions, attempts, links, replies, sessions:
        with database.reading() as connection:  # Looking needn't hold up SQLite's writers.
            expired = table.c.expires_at < clock(connection)
            found = connection.scalar(select(exists().where(expired)))
        if found:
            with database.transaction() as connection:
                connection.execute(delete(table).where(expired))


def deleting_expired(database: Database) -> AbstractContextManager[None]:
    stopped = Event()

    def keep_deleting() -> None:
        while not stopped.wait(SECONDS_BETWEEN):
            with suppress(ServiceError):
                delete_expired(database)

    return in_background(keep_deleting, stopped)
