"""Reading a file for a stored exam, and saying how, so that a person can correct the reading."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from typing import NamedTuple

from pictomark.entries import Entry
from pictomark.errors import InputError
from pictomark.formats.exports.export import LEADING_TITLES, Export
from pictomark.formats.file_settings import tasks_in_column
from pictomark.formats.grids.grid import Grid, NoHeaderError, WhichSheetError
from pictomark.formats.import_plan import ImportPlan, open_file, wanted_of
from pictomark.formats.picture_folder import folded
from pictomark.formats.questions import THE_ONLY_ONE, Question, named_pictures
from pictomark.formats.responses import FIELDS, rows_where
from pictomark.formats.sources import Source
from pictomark.scoring.prompts import PromptSettings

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
    settings: dict[str, PromptSettings] = field(default_factory=dict)  # From a task column.
    notes: list[str] = field(default_factory=list)
    problem: str = ""


def preview_file(source: Source, prompts: Sequence[str], choices: Choices) -> FilePreview:
    preview = FilePreview()
    try:
        try:
            sheet, opened = None, _discover(source, None)
        except WhichSheetError as several:
            sheet = choices.sheet if choices.sheet in several.sheets else several.sheets[0]
            preview.sheets, preview.sheet = several.sheets, sheet
            opened = _discover(source, sheet)
        if isinstance(opened, Grid):
            _read_table(preview, source, sheet, opened, prompts, choices)
        else:
            _read_export(preview, opened, prompts, choices)
        preview.settings, preview.notes = tasks_in_column(source.name, preview.entries)
    except InputError as error:
        preview.problem, preview.entries = str(error), []
    return preview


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
    preview: FilePreview,
    source: Source,
    sheet: str | None,
    grid: Grid,
    prompts: Sequence[str],
    choices: Choices,
) -> None:
    if not "".join("".join(grid.titles).split()).isprintable():
        raise InputError(f"{grid.name} isn't a table or an export that Pictomark can read.")
    preview.kind, preview.fields = "a table with one response in each row", FIELDS
    preview.titles = [title for title in grid.titles if title.strip()]
    places = grid.locate({name: name for name in FIELDS})
    preview.found = {name: grid.titles[place] for name, place in places.items()}
    _choose_columns(preview, choices)
    if "text" not in preview.columns:
        raise InputError("Choose the column that holds the learners' answers.")
    wanted = wanted_of(preview.columns, one_picture=True)
    if preview.columns != preview.found:  # The checks for split rows depend on the columns.
        grid = reopened if isinstance(reopened := open_file(source, wanted, sheet), Grid) else grid
    grid, only = rows_where(grid, {}), ""
    if "prompt_id" not in preview.columns:
        only = _chosen(choices, EVERY_ROW, prompts, prompts[0] if len(prompts) == 1 else "")
        preview.matches = [Match(Question(EVERY_ROW), len(grid.rows), only)]
        _require_a_prompt(preview)
    entries = list(ImportPlan(wanted, only).read(grid).entries)
    if only:
        preview.entries = entries
        return
    known = {folded(name): name for name in prompts} | {name: name for name in prompts}
    for name, count in Counter(each.response.prompt_id for each in entries).items():
        spellings = name, folded(name), folded(PurePath(name).stem)
        guess = next((known[each] for each in spellings if each in known), "")
        preview.matches.append(Match(Question(name), count, _chosen(choices, name, prompts, guess)))
    _take(preview, entries)


def _read_export(
    preview: FilePreview, export: Export, prompts: Sequence[str], choices: Choices
) -> None:
    preview.kind, questions = export.kind, export.questions()
    lone: Mapping[str, Path] = {}
    if len(prompts) == 1 and questions:
        with suppress(InputError):
            lone = named_pictures("", questions, {THE_ONLY_ONE: Path()})
    named = {each.prompt_id: next(filter(each.is_called, prompts), "") for each in questions}
    guesses = named if any(named.values()) or not lone else dict.fromkeys(lone, prompts[0])
    for each in questions:
        prompt = _chosen(choices, each.prompt_id, prompts, guesses.get(each.prompt_id, ""))
        preview.matches.append(Match(each, len(each.answers), prompt))
    _require_a_prompt(preview)
    taken = [each.question.prompt_id for each in preview.matches if each.prompt]
    grid, _ = ImportPlan(wanted_of({}, one_picture=False), questions=taken).table(export)
    preview.fields = ["candidate_id"]
    preview.titles = [title for title in grid.titles[len(LEADING_TITLES) :] if title]
    if export.learner_title:
        preview.found = {"candidate_id": export.learner_title}
    _choose_columns(preview, choices)
    others = {} if preview.columns == preview.found else preview.columns
    _take(preview, ImportPlan(wanted_of(others, one_picture=False)).read(grid).entries)


def _choose_columns(preview: FilePreview, choices: Choices) -> None:
    preview.columns = preview.found | {
        name: title
        for name, title in choices.columns.items()
        if name in preview.fields and title in preview.titles
    }


def _chosen(choices: Choices, question: str, prompts: Sequence[str], guess: str) -> str:
    chosen = choices.about.get(question, guess)
    return chosen if not chosen or chosen in prompts else guess


def _require_a_prompt(preview: FilePreview) -> None:
    if not any(each.prompt for each in preview.matches):
        raise InputError("Choose the picture that the answers are about.")


def _take(preview: FilePreview, entries: Iterable[Entry]) -> None:
    _require_a_prompt(preview)
    about = {each.question.prompt_id: each.prompt for each in preview.matches}
    preview.entries = [
        each._replace(response=replace(each.response, prompt_id=prompt))
        for each in entries
        if (prompt := about[each.response.prompt_id])
    ]
