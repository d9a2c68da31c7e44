"""Reading a table from any kind of file that can hold one."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from pictomark.errors import InputError
from pictomark.formats.grids.delimited import read_delimited
from pictomark.formats.grids.grid import Grid, Wanted
from pictomark.formats.grids.json_records import read_json_records
from pictomark.formats.sources import Source, log_notes

RUNS_NAMED = 20
_JSON = frozenset({".json", ".jsonl", ".ndjson"})
TABLE_SUFFIXES = _JSON | {".csv", ".tsv", ".xlsx", ".xls", ".ods"}
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_UNREAD = {
    rb"%PDF-": "a PDF file. Download the responses as CSV or XLSX instead",
    rb"(?:<\?xml[^>]*>\s*)?<(?:!doctype )?svg": "an SVG drawing. Give it as the picture",
    rb"<(?:!doctype html|html|head|table|meta)\b": (
        "a web page (HTML). Download the report again as CSV, XLSX or ODS. If it is one "
        "candidate's response, put the candidates' files in a folder or zip"
    ),
    rb"\{\\rtf": "an RTF document. Save each response as .txt or .docx, in a folder or zip",
    rb"\xff\xd8\xff|\x89PNG": "a picture. Give the file of responses here",
}
_PUT_TOGETHER = "a text document. Put a .docx or .txt file for each candidate in a folder or zip"
_UNREAD_SUFFIXES = dict.fromkeys((".docx", ".doc", ".odt", ".pages"), _PUT_TOGETHER) | {
    ".numbers": "a Numbers spreadsheet. Export it as XLSX or CSV"
}


class Row(NamedTuple):
    line: int
    cells: dict[str, str]


def name_rows(lines: Sequence[int]) -> str:
    """For a message: as in "lines 2 to 5, 9 and 14", and never a screenful."""
    ranked = enumerate(sorted(lines))
    runs = [[line for _, line in run] for _, run in groupby(ranked, lambda at: at[1] - at[0])]
    named = [f"{run[0]} to {run[-1]}" if run[1:] else f"{run[0]}" for run in runs[:RUNS_NAMED]]
    if rest := sum(map(len, runs[RUNS_NAMED:])):
        named.append(f"{rest:,} more")
    listed = " and ".join(filter(None, [", ".join(named[:-1]), named[-1]]))
    return f"line{'s' * (len(lines) > 1)} {listed}"


def read_grid(source: Source, wanted: Wanted, sheet: str | None = None) -> Grid:
    """A workbook is known by its content, as some platforms name their CSV files .xls."""
    opening = source.content[:500].removeprefix(b"\xef\xbb\xbf").lstrip()
    known = (its for start, its in _UNREAD.items() if re.match(start, opening, re.IGNORECASE))
    if unread := next(known, _UNREAD_SUFFIXES.get(source.suffix)):
        raise InputError(f"{source.name} is {unread}.")
    if source.is_zip or source.content.startswith(_OLD_EXCEL):
        from pictomark.formats.grids.workbook import read_workbook

        return read_workbook(source, wanted, sheet)
    if sheet is not None:
        raise InputError(f"{source.name} isn't a workbook, so it has no sheets. Leave out --sheet.")
    return (read_json_records if source.suffix in _JSON else read_delimited)(source, wanted)


def read_table(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> Iterator[Row]:
    """Yield the named columns of each row that isn't empty. An absent optional one is left out."""
    wanted = Wanted({name: name for name in required}, {name: name for name in optional})
    grid = read_grid(Source.read(path), wanted)
    log_notes(grid.notes)
    columns = grid.locate(wanted.titles)
    for line, cells in grid.rows:
        yield Row(line, {name: cells[at] for name, at in columns.items()})
