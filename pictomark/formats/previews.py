"""Reading a file for a stored exam, and saying how, so that a person can correct the reading."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from typing import NamedTuple

from pictomark.entries import Entry
from pictomark.errors import InputError
from pictomark.formats.exam_file import entries_in, open_file, wanted_of, with_ids
from pictomark.formats.exports.export import LEADING_TITLES, Export
from pictomark.formats.grids.grid import Grid, NoHeaderError, WhichSheetError
from pictomark.formats.picture_folder import folded
from pictomark.formats.questions import THE_ONLY_ONE, Question, named_pictures
from pictomark.formats.responses import FIELDS, rows_where
from pictomark.formats.sources import Source

EVERY_ROW = "*"  # The one question of a table that names no prompts.


class Choices(NamedTuple):
    sheet: str
    columns: Mapping[str, str]  # The file's titles, by our fields.
    about: Mapping[str, str]  # The exam's prompts, by the file's questions. Empty leaves one out.


class Match(NamedTuple):
    question: Question
    answers: int
    prompt: str


@dataclass
class FilePreview:
    """As far as it got. With a `problem`, it has no entries."""

    kind: str = ""
    sheets: list[str] = field(default_factory=list)
    sheet: str = ""
    titles: list[str] = field(default_factory=list)
    fields: Sequence[str] = ()  # Those for which a column can be chosen.
    found: dict[str, str] = field(default_factory=dict)  # Without being told.
    columns: dict[str, str] = field(default_factory=dict)
    matches: list[Match] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    problem: str = ""


def preview_file(source: Source, prompts: Sequence[str], choices: Choices) -> FilePreview:
    reading = FilePreview()
    try:
        try:
            sheet, opened = None, _discover(source, None)
        except WhichSheetError as several:
            sheet = choices.sheet if choices.sheet in several.sheets else several.sheets[0]
            reading.sheets, reading.sheet = several.sheets, sheet
            opened = _discover(source, sheet)
        if isinstance(opened, Grid):
            _read_table(reading, source, sheet, opened, prompts, choices)
        else:
            _read_export(reading, opened, prompts, choices)
    except InputError as error:
        reading.problem = str(error)
    return reading


def _discover(source: Source, sheet: str | None) -> Grid | Export:
    """Failing a header that we know, the first row that could be one."""
    usual = wanted_of({}, one_picture=True)
    several = replace(usual, is_export=lambda titles: sum(map(bool, map(str.strip, titles))) > 1)
    for wanted in usual, several:
        with suppress(NoHeaderError):
            return open_file(source, wanted, sheet)
    lone = replace(usual, is_export=lambda titles: "".join(titles).strip(), advice=" ")
    return open_file(source, lone, sheet)


def _read_table(
    reading: FilePreview,
    source: Source,
    sheet: str | None,
    grid: Grid,
    prompts: Sequence[str],
    choices: Choices,
) -> None:
    if not "".join("".join(grid.titles).split()).isprintable():
        raise InputError(f"{grid.name} isn't a table or an export that Pictomark can read.")
    reading.kind, reading.fields = "a table with one response in each row", FIELDS
    reading.titles = [title for title in grid.titles if title.strip()]
    places = grid.locate({name: name for name in FIELDS})
    reading.found = {name: grid.titles[place] for name, place in places.items()}
    _choose_columns(reading, choices)
    if "text" not in reading.columns:
        raise InputError("Choose the column that holds the learners' answers.")
    wanted = wanted_of(reading.columns, one_picture=True)
    if reading.columns != reading.found:  # The checks for split rows depend on the columns.
        grid = reopened if isinstance(reopened := open_file(source, wanted, sheet), Grid) else grid
    grid, only = rows_where(grid, {}), ""
    if "prompt_id" not in reading.columns:
        only = _chosen(choices, EVERY_ROW, prompts, prompts[0] if len(prompts) == 1 else "")
        reading.matches = [Match(Question(EVERY_ROW), len(grid.rows), only)]
        _require_a_prompt(reading)
    entries = list(entries_in(with_ids(grid, wanted, only)[0], wanted)[0])
    if only:
        reading.entries = entries
        return
    known = {folded(name): name for name in prompts} | {name: name for name in prompts}
    for name, count in Counter(each.response.prompt_id for each in entries).items():
        spellings = name, folded(name), folded(PurePath(name).stem)
        guess = next((known[each] for each in spellings if each in known), "")
        reading.matches.append(Match(Question(name), count, _chosen(choices, name, prompts, guess)))
    _take(reading, entries)


def _read_export(
    reading: FilePreview, export: Export, prompts: Sequence[str], choices: Choices
) -> None:
    reading.kind, questions = export.kind, export.questions()
    lone: Mapping[str, Path] = {}
    if len(prompts) == 1 and questions:
        with suppress(InputError):
            lone = named_pictures("", questions, {THE_ONLY_ONE: Path()})
    named = {each.prompt_id: next(filter(each.is_called, prompts), "") for each in questions}
    guesses = named if any(named.values()) or not lone else dict.fromkeys(lone, prompts[0])
    for each in questions:
        prompt = _chosen(choices, each.prompt_id, prompts, guesses.get(each.prompt_id, ""))
        reading.matches.append(Match(each, len(each.answers), prompt))
    _require_a_prompt(reading)
    grid = export.responses([each.question.prompt_id for each in reading.matches if each.prompt])
    reading.fields = ["candidate_id"]
    reading.titles = [title for title in grid.titles[len(LEADING_TITLES) :] if title]
    if export.learner_title:
        reading.found = {"candidate_id": export.learner_title}
    _choose_columns(reading, choices)
    others = {} if reading.columns == reading.found else reading.columns
    _take(reading, entries_in(rows_where(grid, {}), wanted_of(others, one_picture=False))[0])


def _choose_columns(reading: FilePreview, choices: Choices) -> None:
    reading.columns = reading.found | {
        name: title
        for name, title in choices.columns.items()
        if name in reading.fields and title in reading.titles
    }


def _chosen(choices: Choices, question: str, prompts: Sequence[str], guess: str) -> str:
    chosen = choices.about.get(question, guess)
    return chosen if not chosen or chosen in prompts else guess


def _require_a_prompt(reading: FilePreview) -> None:
    if not any(each.prompt for each in reading.matches):
        raise InputError("Choose the picture that the answers are about.")


def _take(reading: FilePreview, entries: Iterable[Entry]) -> None:
    _require_a_prompt(reading)
    about = {each.question.prompt_id: each.prompt for each in reading.matches}
    reading.entries = [
        each._replace(response=replace(each.response, prompt_id=prompt))
        for each in entries
        if (prompt := about[each.response.prompt_id])
    ]
