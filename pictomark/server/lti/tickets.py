"""Signed tickets, which pages carry in place of a session cookie. Any server can read them."""

import re
import time
from typing import ClassVar, Self

import jwt
from pydantic import BaseModel, ValidationError

from pictomark.db.database import Database
from pictomark.db.delivery_tables import destinations
from pictomark.server.lti.platforms import Platform, RefusedError, platforms_where

ALGORITHM = "HS256"
OPEN_AGAIN = "Open the activity again from your course."


class Ticket(BaseModel):
    """One subclass's ticket is no good as another's."""

    SECONDS: ClassVar[int] = 4 * 3_600

    def sealed(self, platform: Platform) -> str:
        claims = {"aud": type(self).__name__, "exp": int(time.time()) + self.SECONDS}
        token = jwt.encode(self.model_dump() | claims, _key(platform), ALGORITHM)
        return f"{platform.destination.id}.{token}"

    @classmethod
    def opened(cls, database: Database, sealed: str) -> tuple[Platform, Self]:
        parts = re.fullmatch(r"(\d{1,9})\.([\w.-]+)", sealed, re.ASCII)
        try:
            if parts and (found := platforms_where(database, destinations.c.id == int(parts[1]))):
                claims = jwt.decode(parts[2], _key(found[0]), [ALGORITHM], audience=cls.__name__)
                return found[0], cls.model_validate(claims)
        except jwt.ExpiredSignatureError:
            raise RefusedError(f"This page has expired. {OPEN_AGAIN}") from None
        except (jwt.PyJWTError, ValidationError):  # Another release may have made it.
            pass
        raise RefusedError(f"This page isn't valid. {OPEN_AGAIN}")


def _key(platform: Platform) -> jwt.Key:
    return jwt.Key.load(platform.keys.secret, ALGORITHM)
