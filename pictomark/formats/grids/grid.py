"""A table's cells as text, and the search for its header."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import median

from pictomark.errors import InputError, name_a_few
from pictomark.formats.titles import key

MAX_LINES_ABOVE_HEADER = 100
MAX_COLUMNS, MAX_CELLS = 2_000, 50_000_000

Line = tuple[int, list[str]]  # Where a row starts in its file, and its cells.


class WhichSheetError(InputError):
    def __init__(self, name: str, sheets: list[str]) -> None:
        super().__init__(
            f"{name} has responses on the sheets {name_a_few(sheets)}. "
            "Choose one with --sheet NAME."
        )
        self.sheets = sheets


@dataclass(frozen=True)
class Grid:
    name: str
    titles: list[str]
    rows: Collection[Line]  # None is empty, and each has a cell for every title.
    delimited: bool = False  # Whether a stray quotation mark could have joined rows.
    notes: Sequence[str] = ()  # On how it was read.
    subtitles: Sequence[list[str]] = ()  # The header's further rows.

    def locate(self, titles: Mapping[str, str]) -> dict[str, int]:
        """The place of each name's title, for those that are present."""
        keys = list(map(key, self.titles))
        if doubled := [title for title in titles.values() if keys.count(key(title)) > 1]:
            raise InputError(
                f"{self.name} has more than one column named {name_a_few(doubled)}. Keep one."
            )
        return {name: keys.index(key(its)) for name, its in titles.items() if key(its) in keys}

    def column(self, place: int) -> list[str]:
        return [cells[place] for _, cells in self.rows]


@dataclass(frozen=True)
class Wanted:
    """What a header should hold: the title of each column, by the name that the code gives it."""

    required: Mapping[str, str]
    optional: Mapping[str, str] = field(default_factory=dict)
    any_header: bool = False  # Whether another will do, if no row has these titles.
    advice: str = ""

    @property
    def titles(self) -> dict[str, str]:
        return {**self.optional, **self.required}

    def lacking(self, titles: Iterable[str]) -> list[str]:
        keys = set(map(key, titles))
        return [title for title in self.required.values() if key(title) not in keys]

    def fits(self, titles: list[str]) -> bool:
        return not self.lacking(titles)

    def not_found(self, name: str, tried: Sequence[list[str]]) -> InputError:
        """`tried` holds every reading of a row that might have been the header."""
        filled = [[title for title in titles if title.strip()] for titles in tried]
        if not any(filled):
            return InputError(f"{name} is empty.")
        closest = min(filter(None, filled), key=lambda row: (len(self.lacking(row)), len(row) < 2))
        found = f" Its columns are {name_a_few(closest)}." if "".join(closest).isprintable() else ""
        advice = self.advice or f"Its header row should name {', '.join(self.required.values())}."
        return InputError(
            f"{name} has no column named {name_a_few(self.lacking(closest))}.{found} {advice}"
        )


def likeliest_header(rows: Sequence[list[str]]) -> int | None:
    """The first row that spans the table. A title or a note above it fills only a few cells."""
    places = [[at for at, cell in enumerate(row) if cell.strip()] for row in rows]
    if not (used := list(filter(None, places))):
        return None
    usual, edge = median(map(len, used)), max(its[-1] for its in used)
    several = any(len(its) > 1 for its in used)
    for number, its in enumerate(places):
        if len(its) > max(usual / 2, several) and (len(its) > 3 or its[-1] == edge):
            return number if "".join("".join(rows[number]).split()).isprintable() else None
    return None


def is_data(cells: list[str], titles: list[str]) -> bool:
    """Files that were joined together repeat their header. One from a chat ends in a fence."""
    return cells != titles and "".join(cells).strip() not in ("", "```")


def require_modest_size(name: str, width: int, height: int) -> None:
    """Empty cells count: they cost a file nothing, and memory as much as any other."""
    if width > MAX_COLUMNS or width * height > MAX_CELLS:
        raise InputError(
            f"{name} has over {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells. "
            "Delete the columns that you don't need, or split it into parts."
        )
