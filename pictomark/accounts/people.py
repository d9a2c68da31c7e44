"""An organisation's examiners and administrators."""

import unicodedata
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, select, update

from pictomark.db.database import Database
from pictomark.db.dialects import upsert
from pictomark.db.people_tables import links, persons
from pictomark.errors import ConflictError, InputError, NotFoundError

MAX_PERSON_NAME = 100


class Role(StrEnum):
    EXAMINER = "examiner"
    ADMINISTRATOR = "administrator"


class Person(NamedTuple):
    id: int
    organisation: str
    name: str
    role: str
    has_password: bool

    @property
    def administers(self) -> bool:
        return self.role == Role.ADMINISTRATOR


PERSON = (*persons.c["id", "organisation", "name", "role"], persons.c.password.is_not(None))


def login_of(name: str) -> str:
    plain = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
    return "".join(filter(str.isprintable, plain))


def add_person(connection: Connection, organisation: str, name: str, role: Role) -> Person:
    name = " ".join(name.split())
    if not (name and name.isprintable() and len(name) <= MAX_PERSON_NAME):
        raise InputError(f"Give a name of at most {MAX_PERSON_NAME} ordinary characters.")
    row = {"organisation": organisation, "name": name, "login": login_of(name), "role": role.value}
    new = upsert(connection, persons).values(row).on_conflict_do_nothing()
    if (id_ := connection.scalar(new.returning(persons.c.id))) is None:
        raise ConflictError(f"Someone here is already called {name!r}. Choose another name.")
    return Person(id_, organisation, name, role, False)


def people_where(connection: Connection, *conditions: ColumnElement[bool]) -> list[Person]:
    found = select(*PERSON).where(*conditions).order_by(persons.c.login)
    return list(map(Person._make, connection.execute(found)))


def people_of(database: Database, organisation: str) -> list[Person]:
    with database.reading() as connection:
        return people_where(connection, persons.c.organisation == organisation)


def person_named(database: Database, organisation: str, name: str) -> Person:
    for person in people_of(database, organisation):
        if login_of(person.name) == login_of(name):
            return person
    raise NotFoundError(f"No one in the organisation {organisation!r} is called {name!r}.")


def organisations_in_use(database: Database) -> list[str]:
    """Those that have someone who can sign in."""
    names = select(persons.c.organisation).where(persons.c.password.is_not(None)).distinct()
    with database.reading() as connection:
        return list(connection.scalars(names))


def set_role(database: Database, person: Person, role: Role) -> None:
    with database.transaction() as connection:
        connection.execute(update(persons).where(persons.c.id == person.id).values(role=role.value))
        if role is not Role.ADMINISTRATOR:
            revoke_links_by(connection, person)


def remove_person(database: Database, person: Person) -> None:
    """They are signed out at once. Their verdicts stay, under their name."""
    with database.transaction() as connection:
        revoke_links_by(connection, person)
        connection.execute(delete(persons).where(persons.c.id == person.id))


def revoke_links_by(connection: Connection, maker: Person) -> None:
    """Whoever made a link has seen it, and could come back in through it."""
    connection.execute(delete(links).where(links.c.made_by == maker.id))
