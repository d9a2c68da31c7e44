"""The one reader behind score, submit, sample and calibrate: any file, to entries and pictures."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from pictomark.encoders.pictures import Picture
from pictomark.entries import NO_COLUMNS, Entry
from pictomark.errors import InputError, name_a_few
from pictomark.formats.exports.export import LEADING_TITLES, Export
from pictomark.formats.exports.platforms import reader_for
from pictomark.formats.exports.qti import QtiResults
from pictomark.formats.file_options import FileOptions
from pictomark.formats.grids.grid import Grid, Line, Wanted
from pictomark.formats.made_ids import IdMaker
from pictomark.formats.picture_folder import ResponseSource, folded, with_the_rest
from pictomark.formats.questions import (
    THE_ONLY_ONE,
    Question,
    export_pictures,
    name_questions,
    named_pictures,
)
from pictomark.formats.responses import FIELDS, check_responses, response_in, row_of, rows_where
from pictomark.formats.sources import Source, files_within
from pictomark.formats.spool import Derived, Spool
from pictomark.formats.table import TABLE_SUFFIXES, Row, read_grid
from pictomark.formats.titles import distinct
from pictomark.scoring.results import Response

_XML = frozenset({".xml"})
_ADVICE = "Say which column is which, as in --column text=Answer."


class ExamFile(NamedTuple):
    entries: Collection[Entry]
    pictures: dict[str, Picture]  # By prompt_id.
    notes: list[str]  # How it was read, where that wasn't plain. They hold no learner's text.
    rows: Collection[Row]  # For each entry, its line, and its fields and further columns.


def read_exam_file(
    path: Path,
    options: FileOptions,
    *,
    required: Sequence[str] = (),
    optional: Sequence[str] = (),
    where: Mapping[str, str] = NO_COLUMNS,
) -> ExamFile:
    """`required` and `optional` name further columns, and `where` keeps only some rows."""
    only = options.picture.get(THE_ONLY_ONE)
    wanted = wanted_of(options.columns, bool(only), [*required, *where], optional)
    opened = open_file(path if path.is_dir() else Source.read(path), wanted, options.sheet)
    if isinstance(opened, Grid):
        grid, notes = with_ids(opened, wanted, only.stem if only else "")
        files = None
    else:
        grid, files, notes = _picture_questions(str(path), opened, options)
        if wanted.lacking(grid.titles):
            theirs = grid.titles[len(LEADING_TITLES) :]
            raise InputError(
                f"{path} has no column named {name_a_few(wanted.lacking(grid.titles))}. "
                f"Besides its picture questions, it has {name_a_few(theirs)}."
            )
    entries, rows, examples = entries_in(rows_where(grid, where), wanted)
    if files is None:
        files = _named_prompts(grid.name, examples, options)
    named = {prompt_id: Picture.read(file) for prompt_id, file in files.items()}

    def lines_of(prompt_ids: Collection[str]) -> list[int]:
        return [row.line for row in rows if row.cells["prompt_id"].strip() in prompt_ids]

    pictures = with_the_rest(named, options.pictures, examples, ResponseSource(path, lines_of))
    return ExamFile(entries, pictures, notes, rows)


def entries_in(
    grid: Grid, wanted: Wanted
) -> tuple[Collection[Entry], Collection[Row], list[Response]]:
    """Also their rows, and one response to each prompt."""
    places = grid.locate(wanted.titles)
    examples = check_responses(grid, places)
    others = _other_columns(grid, {places[name] for name in FIELDS if name in places})

    def entry(line: Line) -> Entry:
        row = row_of(places, line)
        columns = {title: line[1][place] for place, title in others.items()} or NO_COLUMNS
        return Entry(
            response_in(grid.name, row), row.cells.get("candidate_id", "").strip(), columns
        )

    rows = Derived(partial(row_of, places), grid.rows)
    return Derived(entry, grid.rows), rows, list(examples.values())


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


def with_ids(grid: Grid, wanted: Wanted, only_prompt: str) -> tuple[Grid, list[str]]:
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


def _picture_questions(
    name: str, export: Export, options: FileOptions
) -> tuple[Grid, dict[str, Path], list[str]]:
    if not (questions := export.questions()):
        raise InputError(f"{name} looks like {export.kind}, but has no question.")
    files = export_pictures(name, questions, options.picture, options.pictures)
    notes = [f"Read {name} as {export.kind}."]
    notes += [f"  {q} is about {files[q.prompt_id]}." for q in questions if q.prompt_id in files]
    if skipped := [each for each in questions if each.prompt_id not in files]:
        notes.append(f"  Not scored, for want of a picture: {name_questions(skipped)}.")
    if title := options.columns.get("candidate_id", export.learner_title):
        notes.append(f"  Learners are known by {title!r}.")
    else:
        notes.append("  Learners are anonymous. To name them, add --column candidate_id=TITLE.")
    return export.responses(files), files, notes


def _named_prompts(name: str, responses: list[Response], options: FileOptions) -> dict[str, Path]:
    """As with a folder's pictures, prompts that differ only in letter case are one."""
    wordings = {each.prompt_id: each.question for each in responses}
    spellings = {folded(prompt_id): prompt_id for prompt_id in wordings}
    questions = [Question(prompt_id, [wordings[prompt_id]]) for prompt_id in spellings.values()]
    files = named_pictures(name, questions, options.picture)
    return {each: file for each in wordings if (file := files.get(spellings[folded(each)]))}


def _other_columns(grid: Grid, used: set[int]) -> dict[int, str]:
    """Their titles by place. One with neither a title nor a value is no column."""
    titles = distinct(grid.titles)
    return {
        place: titles[place]
        for place, title in enumerate(grid.titles)
        if place not in used and (title.strip() or "".join(grid.column(place)).strip())
    }
