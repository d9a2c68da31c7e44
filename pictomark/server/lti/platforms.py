"""Registered platforms, each stored as a destination, and the exams that they may use."""

import json
from typing import NamedTuple, Self

from sqlalchemy import ColumnElement, update

from pictomark.db.database import Database
from pictomark.db.delivery_tables import destinations
from pictomark.errors import ConflictError, InputError
from pictomark.exams.delivery.destinations import Destination, add_destination, destinations_where
from pictomark.exams.exam import Exam
from pictomark.server.lti import LTI
from pictomark.server.lti.keys import ToolKeys
from pictomark.server.lti.registration import Registration


class RefusedError(InputError):
    """A launch or a ticket isn't accepted. The message is logged, so it names no learner."""


class Platform(NamedTuple):
    destination: Destination
    registration: Registration
    keys: ToolKeys

    @classmethod
    def of(cls, destination: Destination) -> Self:
        stored = destination.settings
        return cls(destination, Registration(**stored["registration"]), ToolKeys(**stored["keys"]))

    def exams(self, database: Database) -> list[Exam]:
        """All that its launches can reach."""
        own = Exam.of(database, self.destination.organisation)
        return [exam for exam in own if self.destination.exam_id in (None, exam.id)]

    def require_own(self, address: str, purpose: str) -> None:
        if not self.registration.owns(address):
            origin = "/".join(address.split("/")[:3])[:100]
            raise RefusedError(
                f"The {purpose} is at {origin!r}, which isn't registered for this platform. "
                "If it is the platform's own, your administrator can add it with --origin."
            )


def platforms_where(database: Database, *conditions: ColumnElement[bool]) -> list[Platform]:
    found = destinations_where(database, destinations.c.kind == LTI, *conditions)
    return list(map(Platform.of, found))


def platforms_named(database: Database, issuer: str, client_id: str | None) -> list[Platform]:
    """A login needn't give a client id."""
    return [
        each
        for each in platforms_where(database)
        if each.registration.issuer == issuer and client_id in (None, each.registration.client_id)
    ]


def register(
    database: Database,
    organisation: str,
    registration: Registration,
    exam: Exam | None = None,
    *,
    new_keys: bool = False,
) -> Destination:
    """Registering again changes the platform in place, so its marks still find their way back."""
    known = next(iter(platforms_named(database, registration.issuer, registration.client_id)), None)
    if known and known.destination.organisation != organisation:
        raise ConflictError(
            "Another organisation has that issuer and client id. Add the tool to the platform "
            "again, and use the new client id."
        )
    keys = known.keys if known and not new_keys else ToolKeys.generate()
    settings = {"registration": registration.model_dump(), "keys": keys.model_dump()}
    site, exam_id = registration.site, exam.id if exam else None
    if not known:
        return add_destination(database, organisation, LTI, site, settings, exam_id)
    its_row = update(destinations).where(destinations.c.id == known.destination.id)
    with database.transaction() as connection:
        connection.execute(
            its_row.values(address=site, exam_id=exam_id, settings=json.dumps(settings))
        )
    return Destination(known.destination.id, organisation, exam_id, LTI, site, settings)
