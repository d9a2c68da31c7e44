"""Reading a table that has one response in each row."""

import re
from array import array
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path

from pictomark.errors import InputError, name_a_few
from pictomark.formats.grids.grid import Grid, Line, Wanted
from pictomark.formats.sources import Source
from pictomark.formats.spool import Derived, Spool
from pictomark.formats.table import Row, name_rows, read_grid
from pictomark.scoring.results import Response

IDS = ("response_id", "prompt_id")
REQUIRED, OPTIONAL = (*IDS, "text"), ("question", "min_words")
FIELDS = (*REQUIRED, *OPTIONAL, "candidate_id")
_WHOLE_NUMBER = re.compile(r"(\d{1,9})(?:[.,]00?)?")
# A new line that opens with an id (it has a digit) and a second cell, which is captured.
_ROW_START = re.compile(r"[\r\n](?=[^\s,;|]*\d)[^\s,;|]+[,;\t|] ?([^\r\n,;\t|]+)[,;\t|]")


def read_responses(path: Path, where: Mapping[str, str] | None = None) -> list[Response]:
    """`where` keeps the rows with these values, in those of its columns that the file has."""
    return [response for response, _ in read_rows(path, where)]


def read_rows(
    path: Path,
    where: Mapping[str, str] | None = None,
    columns: Sequence[str] = (),
    optional: Sequence[str] = (),
) -> list[tuple[Response, Row]]:
    """Each response with its row, which holds the further `columns`."""
    required, optional = [*REQUIRED, *columns], [*OPTIONAL, *optional, *(where or ())]
    wanted = Wanted({name: name for name in required}, {name: name for name in optional})
    grid = read_grid(Source.read(path), wanted)
    grid, places = rows_where(grid, where or {}), grid.locate(wanted.titles)
    check_responses(grid, places)
    rows = (row_of(places, line) for line in grid.rows)
    return [(response_in(grid.name, row), row) for row in rows]


def rows_where(grid: Grid, where: Mapping[str, str]) -> Grid:
    places, rows = grid.locate({title: title for title in where}), grid.rows
    for title, place in places.items():
        value = where[title].strip().casefold()
        rows = Spool(row for row in rows if row[1][place].strip().casefold() == value)
    if not rows:
        condition = "".join(f" with {title} = {value}" for title, value in where.items())
        raise InputError(f"{grid.name} has no responses{condition} under its header.")
    return replace(grid, rows=rows)


def row_of(places: Mapping[str, int], line: Line) -> Row:
    """`places` has the column of each field, and of whatever else the row should hold."""
    number, cells = line
    return Row(number, {name: cells[at] for name, at in places.items()})


def check_responses(grid: Grid, places: Mapping[str, int]) -> dict[str, Response]:
    """Refuse any fault before work starts. Return one response to each prompt."""
    rows, hashes = Derived(partial(row_of, places), grid.rows), array("q")
    examples: dict[str, Response] = {}
    row_starts: dict[str, str] = {}  # What looks like a prompt_id inside a text, and whose text.
    for row in rows:
        response = response_in(grid.name, row)
        hashes.append(hash(response.response_id))
        examples[response.prompt_id] = response
        for found in _ROW_START.findall(response.text) if grid.delimited else ():
            row_starts.setdefault(found, response.response_id)
    if alike := {first for first, second in pairwise(sorted(hashes)) if first == second}:
        _require_distinct_ids(
            grid.name, [r for r, its in zip(rows, hashes, strict=True) if its in alike]
        )
    # Two stray quotation marks make valid CSV, with the rows between them inside one cell.
    if swallowing := [name for found, name in row_starts.items() if found in examples]:
        raise InputError(
            f"{grid.name}: the text of {swallowing[0]!r} seems to hold other rows. Close its "
            "quotation mark or, if the candidate wrote those lines, start each with a space."
        )
    return examples


def _require_distinct_ids(name: str, rows: list[Row]) -> None:
    ids = [row.cells["response_id"].strip() for row in rows]
    counts = Counter(ids)
    if repeated := [response_id for response_id, count in counts.items() if count > 1]:
        lines = [row.line for row, its in zip(rows, ids, strict=True) if counts[its] > 1]
        raise InputError(
            f"{name} uses the response_id {name_a_few(repeated)} more than once "
            f"({name_rows(lines)}). Give each row its own."
        )


def response_in(name: str, row: Row) -> Response:
    line, cells = row
    response_id, prompt_id = ids = [cells[column].strip() for column in IDS]
    if not all(ids):
        raise InputError(f"{name}, line {line}: the {IDS[ids.index('')]} is empty.")
    question, minimum = cells.get("question", ""), _min_words(name, row)
    try:
        return Response(response_id, prompt_id, cells["text"], question, minimum)
    except InputError as error:
        raise InputError(f"{name}, line {line}: {error}") from error


def _min_words(name: str, row: Row) -> int | None:
    if not (typed := row.cells.get("min_words", "").strip()):
        return None
    if number := _WHOLE_NUMBER.fullmatch(typed):
        return int(number[1])
    raise InputError(f"{name}, line {row.line}: min_words should be a whole number, or empty.")
