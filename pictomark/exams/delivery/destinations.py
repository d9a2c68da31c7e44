"""The places that an administrator has registered for results to go to."""

import ipaddress
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from sqlalchemy import ColumnElement, delete, insert, select, update

from pictomark.db.database import Database
from pictomark.db.delivery_tables import destinations
from pictomark.errors import InputError, NotFoundError

WEBHOOK = "webhook"  # The one kind that gets every result, and not only those routed to it.


@dataclass(frozen=True)
class Destination:
    id: int
    organisation: str
    exam_id: int | None
    kind: str
    address: str
    settings: Mapping[str, Any] = field(repr=False, compare=False)

    @property
    def shown_address(self) -> str:
        """Without the parts that may hold a secret."""
        parts = urlsplit(self.address)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def require_address(address: str, *, allow_http: bool = False) -> None:
    """Marks and secrets cross a network in the clear only if someone has said that they may."""
    try:
        parts = urlsplit(address)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not address.isprintable() or " " in address or parts.username is not None:
        raise InputError(
            "The address should look like https://example.org/path, with no name or password in it."
        )
    if parts.scheme == "http" and not (is_loopback(parts.hostname or "") or allow_http):
        raise InputError(
            "That address isn't encrypted. Use https or, on a private network, --allow-http."
        )


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def add_destination(
    database: Database,
    organisation: str,
    kind: str,
    address: str,
    settings: Mapping[str, Any],
    exam_id: int | None = None,
) -> Destination:
    row = {"organisation": organisation, "exam_id": exam_id, "kind": kind, "address": address}
    new = insert(destinations).values(**row, settings=json.dumps(settings))
    with database.transaction() as connection:
        id_ = connection.execute(new.returning(destinations.c.id)).scalar_one()
    return Destination(id_, organisation, exam_id, kind, address, settings)


@contextmanager
def editing_settings(database: Database, destination_id: int) -> Iterator[dict[str, Any]]:
    """One editor at a time. Changes to a destination that has been removed come to nothing."""
    ours = destinations.c.id == destination_id
    stored = select(destinations.c.settings).where(ours).with_for_update(key_share=True)
    with database.transaction() as connection:
        settings = json.loads(connection.scalar(stored) or "{}")
        yield settings
        connection.execute(update(destinations).where(ours).values(settings=json.dumps(settings)))


def destinations_where(database: Database, *conditions: ColumnElement[bool]) -> list[Destination]:
    found = select(destinations).where(*conditions).order_by(destinations.c.id)
    with database.reading() as connection:
        rows = [row._asdict() for row in connection.execute(found)]
    return [Destination(**row | {"settings": json.loads(row["settings"])}) for row in rows]


def destinations_of(database: Database, organisation: str) -> list[Destination]:
    return destinations_where(database, destinations.c.organisation == organisation)


def destination_numbered(database: Database, organisation: str, number: int) -> Destination:
    for destination in destinations_of(database, organisation):
        if destination.id == number:
            return destination
    raise NotFoundError(
        f"There is no destination {number}. `pictomark destinations list` shows them."
    )


def remove_destination(database: Database, destination: Destination) -> None:
    """With whatever hasn't been sent to it yet."""
    with database.transaction() as connection:
        connection.execute(delete(destinations).where(destinations.c.id == destination.id))
