"""Turning a file into entries. The command line and the console each make a plan, then follow it.

The command line makes its plan from options and picture files (`exam_file`), and the console from
an exam's prompts and a person's choices (`previews`).
"""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from pictomark.entries import NO_COLUMNS, Entry
from pictomark.errors import InputError, name_a_few
from pictomark.formats.exports.export import LEADING_TITLES, Export
from pictomark.formats.exports.platforms import reader_for
from pictomark.formats.exports.qti import QtiResults
from pictomark.formats.grids.grid import Grid, Line, Wanted
from pictomark.formats.made_ids import IdMaker
from pictomark.formats.responses import FIELDS, check_responses, response_in, row_of, rows_where
from pictomark.formats.sources import Source, files_within
from pictomark.formats.spool import Derived, Spool
from pictomark.formats.table import TABLE_SUFFIXES, Row, read_grid
from pictomark.formats.titles import distinct
from pictomark.scoring.results import Response

_XML = frozenset({".xml"})
_ADVICE = "Say which column is which, as in --column text=Answer."


class Imported(NamedTuple):
    entries: Collection[Entry]
    rows: Collection[Row]  # For each entry, its line, and its fields and further columns.
    examples: list[Response]  # One response to each prompt.
    notes: list[str]


class ImportPlan(NamedTuple):
    wanted: Wanted  # Which column is which.
    only_prompt: str = ""  # For a table that names no prompts.
    questions: Collection[str] = ()  # For an export: those whose answers are taken.
    where: Mapping[str, str] = NO_COLUMNS  # Only the rows with these values are taken.

    def table(self, opened: Grid | Export) -> tuple[Grid, list[str]]:
        """One response in each row, with its ids. Also notes on how that was reached."""
        if isinstance(opened, Grid):
            return _with_ids(opened, self.wanted, self.only_prompt)
        grid = opened.responses(self.questions)
        if lacking := self.wanted.lacking(grid.titles):
            theirs = grid.titles[len(LEADING_TITLES) :]
            raise InputError(
                f"{grid.name} has no column named {name_a_few(lacking)}. "
                f"Besides its picture questions, it has {name_a_few(theirs)}."
            )
        return grid, []

    def read(self, opened: Grid | Export) -> Imported:
        table, notes = self.table(opened)
        grid = rows_where(table, self.where)
        places = grid.locate(self.wanted.titles)
        examples = check_responses(grid, places)
        others = _other_columns(grid, {places[name] for name in FIELDS if name in places})

        def entry(line: Line) -> Entry:
            row = row_of(places, line)
            columns = {title: line[1][place] for place, title in others.items()} or NO_COLUMNS
            return Entry(
                response_in(grid.name, row), row.cells.get("candidate_id", "").strip(), columns
            )

        rows = Derived(partial(row_of, places), grid.rows)
        return Imported(Derived(entry, grid.rows), rows, list(examples.values()), notes)


def wanted_of(
    columns: Mapping[str, str],
    one_picture: bool,
    required: Sequence[str] = (),
    optional: Sequence[str] = (),
) -> Wanted:
    """`columns` has the user's titles for our fields."""
    needed = [*["prompt_id"] * (not one_picture), "text", *columns, *required]
    return Wanted(
        {name: columns.get(name, name) for name in needed},
        {name: name for name in (*FIELDS, *optional)},
        # To name the text's column is to say that each row is one response.
        is_export=lambda titles: "text" not in columns and reader_for(titles),
        advice=_ADVICE
        + " With one picture, --picture FILE needs no prompt_id." * (not one_picture),
    )


def open_file(source: Path | Source, wanted: Wanted, sheet: str | None) -> Grid | Export:
    """A path is a folder's."""
    if isinstance(source, Path) or source.suffix == ".zip":
        name = str(source) if isinstance(source, Path) else source.name
        documents = files_within(source, _XML)
        if first := next(documents, None):
            return QtiResults(name, chain([first], documents))
        # Google Forms sends its CSV file in a zip.
        tables = [] if isinstance(source, Path) else list(files_within(source, TABLE_SUFFIXES))
        if len(tables) != 1:
            raise InputError(
                f"Can't read {name}: it holds no QTI results, and is no zip of a single table."
            )
        source = tables[0]
    elif source.suffix in _XML:
        return QtiResults(source.name, [source])
    grid = read_grid(source, wanted, sheet)
    read = reader_for(grid.titles) if wanted.is_export(grid.titles) else None
    return read(rows_where(grid, {})) if read else grid


def _with_ids(grid: Grid, wanted: Wanted, only_prompt: str) -> tuple[Grid, list[str]]:
    """Add the columns of ids that a teacher's own table may lack."""
    places, titles, notes = grid.locate(wanted.titles), list(grid.titles), []
    rows = grid.rows
    if "prompt_id" not in places:
        titles.append("prompt_id")
        rows = Spool((line, [*cells, only_prompt]) for line, cells in rows)
    if "response_id" not in places:
        titles.append("response_id")
        ids = IdMaker()
        rows = Spool(
            (line, [*cells, ids.make(*sorted(filter(None, map(str.strip, cells))))])
            for line, cells in rows
        )
        notes.append(
            f"{grid.name} has no response_id, so each row gets one from its content. To use ids "
            "of your own, add --column response_id=TITLE."
        )
    return Grid(grid.name, titles, rows, grid.delimited), notes


def _other_columns(grid: Grid, used: set[int]) -> dict[int, str]:
    """Their titles by place. One with neither a title nor a value is no column."""
    titles = distinct(grid.titles)
    return {
        place: titles[place]
        for place, title in enumerate(grid.titles)
        if place not in used and (title.strip() or "".join(grid.column(place)).strip())
    }
