"""Deleting what has had its time: sessions, links, sign-in attempts and unimported uploads."""

from sqlalchemy import delete, exists, select

from pictomark.db.database import Database
from pictomark.db.dialects import clock
from pictomark.db.people_tables import attempts, links, sessions
from pictomark.db.review_tables import attentions, uploads


def delete_expired(database: Database) -> None:
    for table in uploads, attentions, attempts, links, sessions:
        with database.reading() as connection:  # Looking needn't hold up SQLite's writers.
            expired = table.c.expires_at < clock(connection)
            found = connection.scalar(select(exists().where(expired)))
        if found:
            with database.transaction() as connection:
                connection.execute(delete(table).where(expired))
