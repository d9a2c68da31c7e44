"""A response as it is handed in, and as it is handed back."""

import re
from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from pictomark.errors import InputError
from pictomark.scoring.results import Response, Result

MAX_NAME_LENGTH = 500  # PostgreSQL can't index much longer ones.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
NO_COLUMNS: Mapping[str, str] = MappingProxyType({})


class Entry(NamedTuple):
    response: Response
    candidate: str = ""  # The platform's id for the learner, by which they can be erased.
    columns: Mapping[str, str] = NO_COLUMNS  # Whatever else the sender wants back, by title.


class Outcome(NamedTuple):
    entry: Entry
    result: Result


def require_name(kind: str, name: str) -> None:
    if not name.strip():
        raise InputError(f"The {kind} is empty.")
    if _UNSTORABLE.search(name):
        raise InputError(f"The {kind} {name[:60]!r} holds something that isn't a character.")
    if len(name) > MAX_NAME_LENGTH:
        raise InputError(f"The {kind} {name[:60]!r}… has over {MAX_NAME_LENGTH} characters.")
