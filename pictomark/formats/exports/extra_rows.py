"""Rows that are no learner's answer: further header rows, and a choice question's options."""

from dataclasses import replace
from itertools import islice

from pictomark.formats.exports.contents import holds_times
from pictomark.formats.grids.grid import Grid
from pictomark.formats.spool import Spool
from pictomark.formats.table import name_rows
from pictomark.formats.titles import key

_ROWS_COMPARED = 20
_OPTION = frozenset({"checked", "unchecked"})


def without_extra_rows(grid: Grid) -> Grid:
    if headers := _further_headers(grid):
        lines = [line for line, _ in islice(grid.rows, len(headers))]
        note = f"Skipped {name_rows(lines)} of {grid.name}, as part of the header."
        rows = Spool(islice(grid.rows, len(headers), None))
        grid = replace(grid, rows=rows, subtitles=headers, notes=[*grid.notes, note])
    if "answermatch" in (keys := list(map(key, grid.titles))):  # Brightspace's.
        at = keys.index("answermatch")
        rows = Spool(row for row in grid.rows if key(row[1][at]) not in _OPTION)
        note = "Skipped the rows that hold the options of a choice question."
        grid = replace(grid, rows=rows, notes=[*grid.notes, *[note] * (len(rows) < len(grid.rows))])
    return grid


def _further_headers(grid: Grid) -> list[list[str]]:
    rows = [cells for _, cells in islice(grid.rows, _ROWS_COMPARED)]
    for count, cells in enumerate(rows[:2], start=1):  # Qualtrics ends its header with ids.
        if any(cell.startswith('{"ImportId"') for cell in cells):
            return rows[:count]
    if not rows:
        return []
    first, below = rows[0], list(zip(*rows[1:], strict=True))
    # Where every attempt has its start and its end, a header has words or nothing.
    times = [at for at, cells in enumerate(below) if holds_times(cells)]
    if len(times) > 1 and not any(letter.isdigit() for at in times for letter in first[at]):
        named = all(key(first[at]) == key(grid.titles[at]) for at in times[:2])
        if named or not "".join(first[: times[1] + 1]).strip():
            return [first]
    return [first] if "Open-Ended Response" in first else []
