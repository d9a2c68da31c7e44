"""One-time links, with which a person chooses their password. No one else ever knows it."""

import secrets
from typing import NamedTuple

from sqlalchemy import Connection, delete, false, insert, select

from pictomark.accounts.keys import digest_of
from pictomark.accounts.passwords import hashed, set_password
from pictomark.accounts.people import Person, Role, add_person, people_where, revoke_links_by
from pictomark.db.database import Database
from pictomark.db.dialects import clock
from pictomark.db.people_tables import links, persons
from pictomark.errors import NotFoundError

LINK_HOURS = 24
_SPENT = "This link has been used, or has expired. Ask an administrator for a new one."


class Invitation(NamedTuple):
    organisation: str
    person: Person | None  # None for the first administrator, who chooses their own name.


def first_link(database: Database, organisation: str) -> str | None:
    """The secret of a link for the first administrator, unless one can already sign in."""
    with database.transaction() as connection:
        if people_where(
            connection, persons.c.role == Role.ADMINISTRATOR, persons.c.password.is_not(None)
        ):
            return None
        return _new_link(connection, organisation, None)


def invite(
    database: Database, organisation: str, name: str, role: Role, by: Person | None = None
) -> str:
    """The link works only while `by` is an administrator."""
    with database.transaction() as connection:
        person = add_person(connection, organisation, name, role)
        return _new_link(connection, organisation, person.id, by)


def reset(database: Database, person: Person, by: Person | None = None) -> str:
    """Their password, sessions, earlier links and any that they made stop working at once."""
    with database.transaction() as connection:
        connection.execute(delete(links).where(links.c.person_id == person.id))
        revoke_links_by(connection, person)
        set_password(connection, person, None)
        return _new_link(connection, person.organisation, person.id, by)


def invitation_for(database: Database, secret: str) -> Invitation:
    """Looking doesn't spend a link, since mail scanners look."""
    with database.reading() as connection:
        valid = (links.c.digest == digest_of(secret)) & (links.c.expires_at > clock(connection))
        if (link := connection.execute(select(links).where(valid)).one_or_none()) is None:
            raise NotFoundError(_SPENT)
        invited = people_where(connection, persons.c.id == link.person_id)
    return Invitation(link.organisation, invited[0] if invited else None)


def redeem(database: Database, secret: str, name: str, password: str) -> Person:
    """`name` matters only to the first administrator."""
    organisation, person = invitation_for(database, secret)
    password_hash, digest = hashed(password), digest_of(secret)
    with database.transaction() as connection:
        # Each start of each server may have printed a first link. An administrator ends them all.
        firsts = links.c.person_id.is_(None) if person is None or person.administers else false()
        spent = delete(links).where((links.c.digest == digest) | firsts)
        if digest not in connection.scalars(spent.returning(links.c.digest)).all():
            raise NotFoundError(_SPENT)
        person = person or add_person(connection, organisation, name, Role.ADMINISTRATOR)
        set_password(connection, person, password_hash)
    return person._replace(has_password=True)


def _new_link(
    connection: Connection, organisation: str, person_id: int | None, by: Person | None = None
) -> str:
    secret, expiry = secrets.token_urlsafe(32), clock(connection) + 3_600 * LINK_HOURS
    row = {"organisation": organisation, "person_id": person_id, "expires_at": expiry}
    connection.execute(insert(links).values(**row, digest=digest_of(secret), made_by=by and by.id))
    return secret
