"""API keys. Each is random enough that a quick hash protects it."""

import hashlib
import secrets
from typing import NamedTuple

from sqlalchemy import ColumnElement, insert, select, update

from pictomark.db.access_tables import api_keys
from pictomark.db.database import Database
from pictomark.db.dialects import clock
from pictomark.entries import require_name
from pictomark.errors import NotFoundError


class Key(NamedTuple):
    id: int
    organisation: str
    name: str
    for_metrics: bool  # Such a key opens /metrics, and nothing else.
    made_at: float
    revoked_at: float | None


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def create_key(database: Database, organisation: str, name: str, for_metrics: bool = False) -> str:
    """Return the secret, which can't be had again."""
    require_name("key's name", name)
    secret = f"pictomark_{secrets.token_urlsafe(32)}"
    row = {"organisation": organisation, "name": name, "for_metrics": for_metrics}
    with database.transaction() as connection:
        connection.execute(
            insert(api_keys).values(**row, digest=digest_of(secret), made_at=clock(connection))
        )
    return secret


def key_for(database: Database, secret: str) -> Key | None:
    valid = _keys(database, api_keys.c.digest == digest_of(secret), api_keys.c.revoked_at.is_(None))
    return valid[0] if valid else None


def keys_of(database: Database, organisation: str) -> list[Key]:
    return _keys(database, api_keys.c.organisation == organisation)


def revoke_key(database: Database, organisation: str, number: int) -> None:
    ours = update(api_keys).where(api_keys.c.organisation == organisation, api_keys.c.id == number)
    with database.transaction() as connection:
        valid = ours.where(api_keys.c.revoked_at.is_(None))
        if not connection.execute(valid.values(revoked_at=clock(connection))).rowcount:
            raise NotFoundError(
                f"There is no valid key {number}. `pictomark keys list` shows them."
            )


def _keys(database: Database, *conditions: ColumnElement[bool]) -> list[Key]:
    found = select(*api_keys.c[Key._fields]).where(*conditions).order_by(api_keys.c.id)
    with database.reading() as connection:
        return list(map(Key._make, connection.execute(found)))
