"""Being signed in. Sessions live in the database, so that any server knows them."""

import secrets

from sqlalchemy import delete, insert, select

from pictomark.accounts.keys import digest_of
from pictomark.accounts.people import PERSON, Person
from pictomark.db.database import Database
from pictomark.db.dialects import clock
from pictomark.db.people_tables import persons, sessions

SESSION_HOURS = 12


def open_session(database: Database, person: Person) -> str:
    """Return its secret."""
    secret = secrets.token_urlsafe(32)
    with database.transaction() as connection:
        expiry = clock(connection) + 3_600 * SESSION_HOURS
        row = {"digest": digest_of(secret), "person_id": person.id, "expires_at": expiry}
        connection.execute(insert(sessions).values(row))
    return secret


def signed_in_with(database: Database, secret: str) -> Person | None:
    whose = select(*PERSON).select_from(sessions.join(persons))
    with database.reading() as connection:
        valid = sessions.c.digest == digest_of(secret), sessions.c.expires_at > clock(connection)
        row = connection.execute(whose.where(*valid)).one_or_none()
    return Person._make(row) if row else None


def close_session(database: Database, secret: str) -> None:
    with database.transaction() as connection:
        connection.execute(delete(sessions).where(sessions.c.digest == digest_of(secret)))
