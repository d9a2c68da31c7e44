"""Turning a file into entries. The command line and the console each make a plan, then follow it.

The command line makes its plan from options and picture files (`exam_file`), and the console from
an exam's prompts and a person's choices (`previews`).
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from pictomark.entries import NO_COLUMNS, Entry
from pictomark.errors import InputError, name_a_few
from pictomark.formats.answer_text import answer_in
from pictomark.formats.exports.details import TableSample
from pictomark.formats.exports.export import LEADING_TITLES, Export
from pictomark.formats.grids.grid import Grid, Line, Wanted
from pictomark.formats.made_ids import IdMaker
from pictomark.formats.responses import (
    FIELDS,
    OPTIONAL,
    check_responses,
    response_in,
    row_of,
    rows_where,
)
from pictomark.formats.spool import Derived, Spool
from pictomark.formats.table import Row
from pictomark.formats.titles import distinct, key
from pictomark.scoring.results import Response

_ADVICE = "Say which column is which, as in --column text=Answer."


class Imported(NamedTuple):
    entries: Collection[Entry]
    rows: Collection[Row]  # For each entry, its line, and its fields and further columns.
    examples: list[Response]  # One response to each prompt.
    notes: list[str]
    # None if the file has ids of its own. Otherwise the title of the column that tells a learner's
    # attempts apart, or nothing.
    attempt_title: str | None


class ImportPlan(NamedTuple):
    wanted: Wanted  # Which column is which.
    only_prompt: str = ""  # For a table that names no prompts.
    questions: Collection[str] = ()  # For an export: those whose answers are taken.
    where: Mapping[str, str] = NO_COLUMNS  # Only the rows with these values are taken.

    def table(self, opened: Grid | Export) -> tuple[Grid, list[str]]:
        """One response in each row, with its ids. Also notes on how that was reached."""
        if isinstance(opened, Grid):
            if not self.wanted.fits(opened.titles):
                raise self.wanted.not_found(opened.name, [opened.titles])
            return _with_ids(opened, self.wanted, self.only_prompt)
        grid = opened.responses(self.questions)
        if lacking := self.wanted.lacking(grid.titles):
            theirs = grid.titles[len(LEADING_TITLES) :]
            raise InputError(
                f"{grid.name} has no column named {name_a_few(lacking)}. "
                f"Besides its picture questions, it has {name_a_few(theirs)}."
            )
        return grid, list(opened.notes)

    def read(self, opened: Grid | Export) -> Imported:
        table, notes = self.table(opened)
        grid = rows_where(table, self.where)
        places = grid.locate(self.wanted.titles)
        grid = _with_answers_only(grid, places["text"], notes)
        examples = check_responses(grid, places)
        others = _other_columns(grid, {places[name] for name in FIELDS if name in places})

        def entry(line: Line) -> Entry:
            row = row_of(places, line)
            columns = {title: line[1][place] for place, title in others.items()} or NO_COLUMNS
            return Entry(
                response_in(grid.name, row), row.cells.get("candidate_id", "").strip(), columns
            )

        rows = Derived(partial(row_of, places), grid.rows)
        attempt_title = self._attempt_title(opened)
        entries = Derived(entry, grid.rows)
        return Imported(entries, rows, list(examples.values()), notes, attempt_title)

    def _attempt_title(self, opened: Grid | Export) -> str | None:
        if not isinstance(opened, Grid):
            return None if "response_id" in self.wanted.required else opened.attempt_title
        if "response_id" in opened.locate(self.wanted.titles):
            return None
        place = TableSample(opened).attempt(range(len(opened.titles)))
        return "" if place is None else distinct(opened.titles)[place]


def wanted_of(
    columns: Mapping[str, str],
    one_picture: bool,
    required: Sequence[str] = (),
    optional: Sequence[str] = (),
) -> Wanted:
    """`columns` has the user's titles for our fields. An empty one says that there is none."""
    needed = [*["prompt_id"] * (not one_picture), "text", *columns, *required]
    # A column titled "Question" isn't the wording, if the user says that it names the picture.
    taken = set(map(key, columns.values()))
    unset = {n for n in FIELDS if columns.get(n) == "" or (n in OPTIONAL and key(n) in taken)}
    return Wanted(
        {name: columns.get(name, name) for name in needed if columns.get(name, name)},
        {name: name for name in (*FIELDS, *optional) if name not in unset},
        # To name the text's column is to say that each row is one response.
        any_header="text" not in columns,
        advice=_ADVICE
        + " With one picture, --picture FILE needs no prompt_id." * (not one_picture),
    )


def _with_answers_only(grid: Grid, place: int, notes: list[str]) -> Grid:
    """Add a note if any cell held more than its learner's words."""
    if not (count := sum(answer_in(cells[place]) != cells[place] for _, cells in grid.rows)):
        return grid
    notes.append(f"Responses read without their HTML or their list of attachments: {count:,}.")
    rows = (
        (line, [*cells[:place], answer_in(cells[place]), *cells[place + 1 :]])
        for line, cells in grid.rows
    )
    return replace(grid, rows=Spool(rows))


def _with_ids(grid: Grid, wanted: Wanted, only_prompt: str) -> tuple[Grid, list[str]]:
    """Add the columns of ids that a teacher's own table may lack."""
    places, titles, notes = grid.locate(wanted.titles), list(grid.titles), list(grid.notes)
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
