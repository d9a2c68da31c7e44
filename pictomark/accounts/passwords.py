"""Hashing passwords with Argon2id, and checking them no faster than a person could guess."""

import math
import unicodedata
from contextlib import suppress
from functools import cache
from threading import BoundedSemaphore

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import Connection, case, delete, select, update

from pictomark.accounts.keys import digest_of
from pictomark.accounts.people import PERSON, Person, login_of
from pictomark.db.database import Database
from pictomark.db.dialects import clock, upsert
from pictomark.db.people_tables import attempts, persons, sessions
from pictomark.errors import InputError

SHORTEST, LONGEST = 12, 200
FEWEST_DIFFERENT = 5
# A whole school may share an address.
FAILURES_FOR_A_NAME, FAILURES_FOR_AN_ADDRESS, THROTTLE_SECONDS = 10, 100, 900
_hasher = PasswordHasher()
_few_at_once = BoundedSemaphore(2)  # Each hash takes 64 MB.


class ThrottledError(InputError):
    """There have been too many wrong passwords lately."""


def hashed(password: str) -> str:
    if not SHORTEST <= len(password) <= LONGEST or len(set(password)) < FEWEST_DIFFERENT:
        raise InputError(
            f"Choose a password of {SHORTEST} to {LONGEST} characters that doesn't just repeat "
            "itself. A few unrelated words work well."
        )
    with _few_at_once:
        return _hasher.hash(_as_bytes(password))


def set_password(connection: Connection, person: Person, password_hash: str | None) -> None:
    """It signs them out everywhere, and forgives the wrong guesses at their old one."""
    row = update(persons).where(persons.c.id == person.id)
    connection.execute(row.values(password=password_hash))
    connection.execute(delete(sessions).where(sessions.c.person_id == person.id))
    tried = _name_digest(person.organisation, person.name)
    connection.execute(delete(attempts).where(attempts.c.digest == tried))


def change_password(database: Database, person: Person, old: str, new: str, address: str) -> None:
    new_hash = hashed(new)
    if not authenticate(database, person.organisation, person.name, old, address):
        raise InputError("That isn't your current password.")
    with database.transaction() as connection:
        set_password(connection, person, new_hash)


def authenticate(
    database: Database, organisation: str, name: str, password: str, address: str
) -> Person | None:
    """An unknown name takes as long as a wrong password, and is throttled in the same way."""
    organisation = "".join(filter(str.isprintable, organisation))
    by_name, by_address = _name_digest(organisation, name), digest_of(f"address {address}")
    named = select(*PERSON, persons.c.password).where(
        persons.c.organisation == organisation,
        persons.c.login == login_of(name),
    )
    # It counts as a failure until it has succeeded, so that parallel guesses gain nothing.
    with database.transaction() as connection:
        _count_failure(connection, by_address, FAILURES_FOR_AN_ADDRESS)
        _count_failure(connection, by_name, FAILURES_FOR_A_NAME)
        row = connection.execute(named).one_or_none()
    stored = row and row.password
    if not (_matches(stored or _decoy(), password) and row and stored):
        return None
    with database.transaction() as connection:
        forgiven = update(attempts).where(attempts.c.digest == by_address)
        connection.execute(forgiven.values(failures=attempts.c.failures - 1))
        connection.execute(delete(attempts).where(attempts.c.digest == by_name))
    return Person._make(row[:-1])


def _count_failure(connection: Connection, digest: str, allowed: int) -> None:
    now = clock(connection)
    fresh = {"failures": 1, "expires_at": now + THROTTLE_SECONDS}
    going_on = {"failures": attempts.c.failures + 1, "expires_at": attempts.c.expires_at}
    lapsed = attempts.c.expires_at < now
    again = {name: case((lapsed, fresh[name]), else_=going_on[name]) for name in fresh}
    count = upsert(connection, attempts).values(digest=digest, **fresh)
    count = count.on_conflict_do_update(index_elements=["digest"], set_=again)
    failures, until = connection.execute(count.returning(*attempts.c[tuple(fresh)])).one()
    if failures > allowed:
        raise ThrottledError(
            f"There have been too many wrong passwords. Try again in "
            f"{math.ceil((until - now) / 60)} minutes, or ask an administrator for a new link."
        )


def _matches(password_hash: str, password: str) -> bool:
    with _few_at_once, suppress(VerificationError):
        return _hasher.verify(password_hash, _as_bytes(password))
    return False


@cache
def _decoy() -> str:
    return _hasher.hash("no one's")


def _as_bytes(password: str) -> bytes:
    """Keyboards differ in how they send an accent."""
    return unicodedata.normalize("NFKC", password).encode(errors="replace")


def _name_digest(organisation: str, name: str) -> str:
    return digest_of(f"name {organisation}\n{login_of(name)}")
