"""Labels and ratings, as people type them."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

from pictomark.errors import InputError
from pictomark.formats.table import Row, name_rows

Value = TypeVar("Value")
_LABELS = {
    **dict.fromkeys(("1", "yes", "y", "true", "on", "ontopic", "relevant"), True),
    **dict.fromkeys(("0", "no", "n", "false", "off", "offtopic", "irrelevant"), False),
}
LARGEST_RATING = 1e6


def _label(typed: str) -> bool | None:
    """Whether it says on topic; None if it is empty."""
    if not (typed := typed.strip().casefold()):
        return None
    if (label := _LABELS.get(re.sub(r"(?<=\d)[.,]0+$|(?<=[a-z])[ _-]", "", typed))) is None:
        raise ValueError
    return label


def _rating(typed: str) -> float | None:
    if not typed.strip():
        return None
    if not abs(rating := float(typed.replace(",", "."))) <= LARGEST_RATING:
        raise ValueError
    return rating


def parse_column(
    path: Path, rows: Iterable[Row], name: str, parse: Callable[[Row], Value], forms: str
) -> list[Value]:
    """`parse` raises ValueError for a cell that isn't in one of the `forms`."""
    values, bad = [], []
    for row in rows:
        try:
            values.append(parse(row))
        except ValueError:
            bad.append(row.line)
    if bad:
        raise InputError(f"{path}, {name_rows(bad)}: {name} should be {forms}.")
    return values


def labels_of(path: Path, rows: Iterable[Row], name: str) -> list[bool | None]:
    forms = "1 or 0, yes or no, or on topic or off topic"
    return parse_column(path, rows, name, lambda row: _label(row.cells[name]), forms)


def ratings_of(path: Path, rows: Iterable[Row], name: str) -> list[float | None]:
    forms = "a number, or empty"
    return parse_column(path, rows, name, lambda row: _rating(row.cells[name]), forms)
