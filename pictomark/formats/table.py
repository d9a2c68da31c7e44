"""Reading a CSV or TSV file as people save it. Every cell stays the text that was typed."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

from bs4 import UnicodeDammit

from encoders.errors import InputError, name_a_few

SEPARATORS = ",;\t|"
MAX_LINES_ABOVE_HEADER = 100
MAX_HEADER_LENGTH = 100_000
MAX_FILE_BYTES = 1_000_000_000
RUNS_NAMED = 20
OTHER_FORMATS = frozenset({".xlsx", ".xls", ".ods", ".numbers", ".json", ".jsonl", ".xml"})


class Row(NamedTuple):
    line: int
    cells: dict[str, str]


class _Header(NamedTuple):
    lines_above: int
    separator: str
    spaced: bool  # Typed with a space after each separator.


def name_rows(lines: Sequence[int]) -> str:
    """For a message: as in "lines 2 to 5, 9 and 14", and never a screenful."""
    ranked = enumerate(sorted(lines))
    runs = [[line for _, line in run] for _, run in groupby(ranked, lambda at: at[1] - at[0])]
    named = [f"{run[0]} to {run[-1]}" if run[1:] else f"{run[0]}" for run in runs[:RUNS_NAMED]]
    if rest := sum(map(len, runs[RUNS_NAMED:])):
        named.append(f"{rest:,} more")
    listed = " and ".join(filter(None, [", ".join(named[:-1]), named[-1]]))
    return f"line{'s' * (len(lines) > 1)} {listed}"


def read_table(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> Iterator[Row]:
    """Yield the named columns of each row that isn't empty. An absent optional one is left out."""
    if path.suffix.lower() in OTHER_FORMATS:
        raise InputError(f"{path} isn't a CSV or TSV file. Save it as CSV.")
    lines = io.StringIO(read_text(path), newline="")
    header = _find_header(path, list(islice(lines, MAX_LINES_ABOVE_HEADER + 1)), required)
    lines.seek(0)
    reader = csv.reader(
        islice(lines, header.lines_above, None),
        delimiter=header.separator,
        skipinitialspace=header.spaced,
        strict=True,
    )
    line = header.lines_above + 1
    try:
        titles = next(reader)
        columns = _locate(path, titles, [*required, *optional])
        width = max(at for at, title in enumerate(titles, start=1) if title.strip())
        after_text = columns.get("text", width) + 1
        line = header.lines_above + reader.line_num + 1
        short_rows, spilt_at = False, None
        for cells in reader:
            if "".join(cells[len(titles) :]).strip() or (
                "".join(cells[width:]).strip() and width - 1 in columns.values()
            ):
                raise _split_text(path, line, header.separator)
            if cells != titles and "".join(cells).strip():
                # Where rows leave off their last cells, split text can fill one unnoticed.
                short_rows |= len(cells) < width
                if after_text < len(cells) and cells[after_text].startswith(" "):
                    spilt_at = spilt_at or line
                if short_rows and spilt_at:
                    raise _split_text(path, spilt_at, header.separator)
                cells += [""] * (width - len(cells))
                yield Row(line, {name: cells[at] for name, at in columns.items()})
            line = header.lines_above + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: a quotation mark isn't closed where its cell ends, or the cell "
            f'is too long ({error}). Inside a quoted cell, write " as "".'
        ) from error


def _split_text(path: Path, line: int, separator: str) -> InputError:
    return InputError(
        f"{path}, line {line}: there are more cells than expected. Put quotation marks around "
        f"text that holds {separator!r}, and give every column a title."
    )


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is over {MAX_FILE_BYTES // 10**9} GB. Split it into parts.")
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}.") from error
    return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def _key(title: str) -> str:
    return re.sub(r"[\W_]", "", title).casefold()


def _find_header(path: Path, lines: list[str], required: Sequence[str]) -> _Header:
    if not "".join(lines).strip():
        raise InputError(f"{path} is empty.")
    missing = list(required)
    closest: list[str] = []
    for number, line in enumerate(lines):
        for separator in SEPARATORS:
            titles = next(csv.reader([line[:MAX_HEADER_LENGTH]], delimiter=separator), [])
            keys = set(map(_key, titles))
            lacking = [name for name in required if _key(name) not in keys]
            if not lacking:
                spaced = all(title.startswith(" ") for title in titles[1:] if title)
                return _Header(number, separator, spaced)
            if len(lacking) < len(missing) or (number == 0 and len(closest) < len(titles) > 1):
                missing, closest = lacking, titles
    found = f"Its columns are {name_a_few(closest)}. " if closest else ""
    raise InputError(
        f"{path} has no column named {name_a_few(missing)}. {found}"
        f"It should be a CSV file whose header row names {', '.join(required)}."
    )


def _locate(path: Path, titles: list[str], names: Sequence[str]) -> dict[str, int]:
    keys = [_key(title) for title in titles]
    if doubled := [name for name in names if keys.count(_key(name)) > 1]:
        raise InputError(f"{path} has more than one column named {name_a_few(doubled)}. Keep one.")
    return {name: keys.index(_key(name)) for name in names if _key(name) in keys}
