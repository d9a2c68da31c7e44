"""Deleting what has had its time: sessions, links, sign-in attempts and unimported uploads."""

from sqlalchemy import delete, exists, select

from workers.store.database import Database
from workers.store.dialects import clock
from workers.store.examining_tables import attentions, uploads
from workers.store.people_tables import attempts, links, sessions


def delete_expired(database: Database) -> None:
    for table in uploads, attentions, attempts, links, sessions:
        with database.reading() as connection:  # Looking needn't hold up SQLite's writers.
            expired = table.c.expires_at < clock(connection)
            found = connection.scalar(select(exists().where(expired)))
        if found:
            with database.transaction() as connection:
                connection.execute(delete(table).where(expired))
