"""Column titles, which match whatever their letter case, spacing and punctuation."""

import re
import unicodedata
from collections.abc import Iterable


def key(title: str) -> str:
    plain = unicodedata.normalize("NFKC", title).casefold()
    return re.sub(r"[\W_]", "", plain) or plain.strip()


def distinct(titles: Iterable[str]) -> list[str]:
    """A repeated title gets a number, and an empty one its column's."""
    named: dict[str, str] = {}
    for place, typed in enumerate(titles, start=1):
        title = name = typed.strip() or f"column {place}"
        number = 1
        while key(name) in named:
            number += 1
            name = f"{title} ({number})"
        named[key(name)] = name
    return list(named.values())
