"""Reading a CSV or TSV file as people save it. Every cell stays the text that was typed."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from itertools import islice, product
from typing import NamedTuple

from pictomark.errors import InputError
from pictomark.formats.grids.grid import (
    MAX_COLUMNS,
    MAX_LINES_ABOVE_HEADER,
    Grid,
    Line,
    Wanted,
    is_data,
    likeliest_header,
    require_modest_size,
)
from pictomark.formats.sources import Source
from pictomark.formats.spool import Spool

SEPARATORS = ",;\t|"
MAX_HEADER_LENGTH = 300_000
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")  # StringIO would take four bytes a letter.


class _Header(NamedTuple):
    lines_above: int
    separator: str
    spaced: bool  # Typed with a space after each separator.


def read_delimited(source: Source, wanted: Wanted) -> Grid:
    name, (text, notes) = source.name, source.decoded()
    header = _find_header(name, text[:MAX_HEADER_LENGTH], wanted)
    reader = csv.reader(
        islice((found[0] for found in _LINE.finditer(text)), header.lines_above, None),
        delimiter=header.separator,
        skipinitialspace=header.spaced,
        strict=True,
    )
    line, rows = header.lines_above + 1, Spool[Line]()
    try:
        titles = next(reader)
        width = max(at for at, title in enumerate(titles, start=1) if title.strip())
        grid = Grid(name, titles[:MAX_COLUMNS], rows, delimited=True, notes=notes)
        columns, size = grid.locate(wanted.titles), len(grid.titles)
        require_modest_size(name, width, 0)
        # Past a column that we read, an untitled cell is more likely a piece of that column.
        edge = width if width - 1 in columns.values() or not wanted.fits(titles) else size
        after_text = columns.get("text", size) + 1
        line = header.lines_above + reader.line_num + 1
        short_rows, spilt_at = False, None
        for cells in reader:
            if "".join(cells[edge:]).strip():
                raise _split_text(name, line, header.separator)
            if is_data(cells, titles):
                # Where rows leave off their last cells, split text can fill one unnoticed.
                short_rows |= len(cells) < width
                if after_text < len(cells) and cells[after_text].startswith(" "):
                    spilt_at = spilt_at or line
                if short_rows and spilt_at:
                    raise _split_text(name, spilt_at, header.separator)
                require_modest_size(name, size, len(rows))
                rows.append((line, cells[:size] + [""] * (size - len(cells))))
            line = header.lines_above + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{name}, line {line}: a quotation mark isn't closed where its cell ends, or the cell "
            f'is too long ({error}). Inside a quoted cell, write " as "".'
        ) from error
    return grid


def _split_text(name: str, line: int, separator: str) -> InputError:
    return InputError(
        f"{name}, line {line}: there are more cells than expected. Put quotation marks around "
        f"text that holds {separator!r}, and give every column a title."
    )


def _header(lines_above: int, separator: str, titles: list[str]) -> _Header:
    spaced = len(titles) > 1 and all(t.startswith(" ") for t in titles[1:] if t)
    return _Header(lines_above, separator, spaced)


def _any_header(lines: list[str]) -> _Header | None:
    """The separator is the one that gives the most rows the width of their header."""
    found = {}
    for separator in reversed(SEPARATORS):
        starts, rows = [0], []
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        with suppress(csv.Error):
            for cells in islice(reader, 2 * MAX_LINES_ABOVE_HEADER):
                rows.append([] if "".join(cells).startswith("sep=") else cells)
                starts.append(reader.line_num)
        if (at := likeliest_header(rows)) is not None:
            width = len(rows[at])
            titles = next(csv.reader(lines[starts[at] :], delimiter=separator))
            fit = width > 1, Counter(map(len, rows))[width] * min(width, 5), width
            found[fit] = _header(starts[at], separator, titles)
    return found[max(found)] if found else None


def _find_header(name: str, opening: str, wanted: Wanted) -> _Header:
    """Each line is tried as the header's first: an export's titles can hold line breaks."""
    lines, tried = list(io.StringIO(opening, newline="")), []
    for number, separator in product(range(MAX_LINES_ABOVE_HEADER + 1), SEPARATORS):
        with suppress(csv.Error, StopIteration):
            titles = next(csv.reader(lines[number:], delimiter=separator, strict=True))
            if wanted.fits(titles):
                return _header(number, separator, titles)
            tried.append(titles)
    if wanted.any_header and (header := _any_header(lines)):
        return header
    raise wanted.not_found(name, tried or [lines[:1]])
