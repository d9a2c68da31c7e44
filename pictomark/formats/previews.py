"""Reading a file for a stored exam, and saying how, so that a person can correct the reading."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path, PurePath
from typing import NamedTuple

from pictomark.entries import Entry
from pictomark.errors import InputError
from pictomark.formats.exports.export import LEADING_TITLES, Export
from pictomark.formats.exports.wide_table import OWN_SHEET
from pictomark.formats.file_settings import tasks_in_column
from pictomark.formats.grids.grid import Grid, WhichSheetError
from pictomark.formats.import_plan import Imported, ImportPlan, wanted_of
from pictomark.formats.opening import as_export, open_file
from pictomark.formats.picture_folder import folded
from pictomark.formats.questions import (
    THE_ONLY_ONE,
    VARIES,
    Question,
    name_questions,
    named_pictures,
)
from pictomark.formats.recall import Recall, titles_of
from pictomark.formats.responses import FIELDS, rows_where
from pictomark.formats.sources import GUESSED, WESTERN, EncodingError, Source
from pictomark.scoring.prompts import PromptSettings

EVERY_ROW = "*"  # The one question of a table that names no prompts.
NO_COLUMN = "\0"  # Chosen for a field, it says that the column of that title is something else.
ROWS, COLUMNS = "rows", "columns"
LAYOUTS = {ROWS: "One response in each row", COLUMNS: "A platform's export, with several questions"}
ENCODINGS = {
    WESTERN: "Western European (Windows-1252)",
    "mac-roman": "Western European (Mac)",
    "cp1250": "Central European (Windows-1250)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp874": "Thai (Windows-874)",
    "cp1258": "Vietnamese (Windows-1258)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (Windows-949)",
    "gb18030": "Chinese, simplified (GBK)",
    "cp950": "Chinese, traditional (Big5)",
}
ROWS_COMPARED = 2_000


class Choices(NamedTuple):
    sheet: str
    columns: Mapping[str, str]  # The file's titles, by our fields.
    about: Mapping[str, str]  # The exam's prompts, by the file's questions. Empty leaves one out.
    encoding: str | None = None
    layout: str = ""


class QuestionMatch(NamedTuple):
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
    matches: list[QuestionMatch] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    settings: dict[str, PromptSettings] = field(default_factory=dict)  # From a task column.
    attempt_title: str | None = None
    notes: list[str] = field(default_factory=list)
    asks_encoding: bool = False
    encoding: str = ""
    layout: str = ""  # Only if it could be read in either.
    problem: str = ""

    @property
    def left_out(self) -> int:
        """Rows that name a picture which the exam lacks, and written answers that have none."""
        return sum(
            question.written_answers() if question.answers else rows
            for question, rows, prompt in self.matches
            if not prompt
        )

    def to_recall(self) -> dict[str, object]:
        about = {title: each.prompt for each in self.matches for title in titles_of(each.question)}
        about.pop(EVERY_ROW, None)  # The next such file is as likely to be about another picture.
        chosen = {name: its for name, its in self.columns.items() if self.found.get(name) != its}
        columns = dict.fromkeys(self.found.keys() - self.columns.keys(), NO_COLUMN) | chosen
        return {"about": about, "columns": columns, "encoding": self.encoding}


def preview_file(
    source: Source, prompts: Sequence[str], choices: Choices, recall: Recall | None = None
) -> FilePreview:
    preview, recall = FilePreview(), recall or Recall()
    choices = choices._replace(columns={**recall.columns, **choices.columns})
    try:
        opened = _open(preview, source, choices, recall)
        if isinstance(opened, Grid):
            opened = _laid_out(preview, opened, choices)
        if isinstance(opened, Grid):
            _read_table(preview, source, opened, prompts, choices, recall)
        else:
            _read_export(preview, opened, prompts, choices, recall)
        preview.settings, on_tasks = tasks_in_column(source.name, preview.entries)
        preview.notes += on_tasks
    except EncodingError as error:
        preview.problem = f"{error.cause} Choose the encoding in which the names look right."
    except InputError as error:
        preview.problem, preview.entries = str(error), []
    return preview


def _open(preview: FilePreview, source: Source, choices: Choices, recall: Recall) -> Grid | Export:
    """An encoding is asked for, or recalled, only if the file isn't Unicode."""

    def opened() -> Grid | Export:
        try:
            return open_file(source, wanted, preview.sheet or None, preview.encoding)
        except WhichSheetError as several:
            preview.sheets = sheets = several.sheets
            preview.sheet = choices.sheet if choices.sheet in sheets else sheets[0]
            return opened()

    wanted = replace(wanted_of({}, one_picture=True), advice=" ")
    chosen = recall.encoding if choices.encoding is None else choices.encoding
    with suppress(EncodingError):
        first = opened()
        if not any(GUESSED in note for note in first.notes):
            return first
    preview.asks_encoding, preview.encoding = True, chosen if chosen in ENCODINGS else ""
    return opened()


def _laid_out(preview: FilePreview, grid: Grid, choices: Choices) -> Grid | Export:
    if wanted_of({}, one_picture=True).fits(grid.titles) or not (export := as_export(grid)):
        return grid
    one_column = (
        export.kind == OWN_SHEET and sum(q.may_be_written() for q in export.questions()) < 2
    )
    usual = ROWS if one_column or choices.columns.get("text") in grid.titles else COLUMNS
    preview.layout = choices.layout if choices.layout in LAYOUTS else usual
    return grid if preview.layout == ROWS else export


def _read_table(
    preview: FilePreview,
    source: Source,
    grid: Grid,
    prompts: Sequence[str],
    choices: Choices,
    recall: Recall,
) -> None:
    preview.kind, preview.fields = "a table with one response in each row", FIELDS
    preview.titles, preview.notes = [t for t in grid.titles if t.strip()], list(grid.notes)
    places = grid.locate({name: name for name in FIELDS})
    preview.found = {name: grid.titles[place] for name, place in places.items()}
    known = {folded(name): name for name in prompts} | {name: name for name in prompts}

    def prompt_called(name: str) -> str:
        spellings = name, folded(name), folded(PurePath(name).stem)
        return next((known[each] for each in spellings if each in known), "")

    values = _values(grid, preview.titles)
    naming = (
        t for t, its in values.items() if 2 * sum(map(bool, map(prompt_called, its))) > len(its)
    )
    guesses = {"prompt_id": next(naming, ""), "candidate_id": recall.learner_title(values)}
    _choose_columns(preview, choices, guesses)
    if "text" not in preview.columns:
        raise InputError("Choose the column that holds the candidates' responses.")
    wanted = wanted_of(dict.fromkeys(preview.found, "") | preview.columns, one_picture=True)
    if preview.columns != preview.found:  # The checks for split rows depend on the columns.
        reopened = open_file(source, wanted, preview.sheet or None, preview.encoding)
        grid = reopened if isinstance(reopened, Grid) else grid
    grid, only = rows_where(grid, {}), ""
    if "prompt_id" not in preview.columns:
        answered = recall.prompt_answered(values[preview.columns["text"]], prompts)
        only = _chosen(choices, EVERY_ROW, prompts, prompts[0] if len(prompts) == 1 else answered)
        preview.matches = [QuestionMatch(Question(EVERY_ROW), len(grid.rows), only)]
        _require_a_prompt(preview)
    entries = _noted(preview, ImportPlan(wanted, only).read(grid))
    if only:
        preview.entries = entries
        return
    for name, count in Counter(each.response.prompt_id for each in entries).items():
        guess = prompt_called(name) or recall.prompt_for(Question(name), prompts) or ""
        preview.matches.append(
            QuestionMatch(Question(name), count, _chosen(choices, name, prompts, guess))
        )
    _take(preview, entries)


def _read_export(
    preview: FilePreview, export: Export, prompts: Sequence[str], choices: Choices, recall: Recall
) -> None:
    preview.kind, preview.notes = export.kind, list(export.notes)
    questions = [each for each in export.questions() if not each.personal]
    recalled = {each.prompt_id: recall.prompt_for(each, prompts) for each in questions}
    guesses = {name: prompt for name, prompt in recalled.items() if prompt is not None}
    free = [each for each in prompts if each not in guesses.values()]
    for each in questions:
        # A prompt that is named after a number may be another question's by now.
        guesses.setdefault(each.prompt_id, next(filter(each.is_called, free), ""))
    if len(prompts) == 1 and questions and not any(guesses.values()):
        with suppress(InputError):
            guesses = dict.fromkeys(named_pictures("", questions, {THE_ONLY_ONE: Path()}), free[0])
    for each in questions:
        prompt = _chosen(choices, each.prompt_id, prompts, guesses.get(each.prompt_id, ""))
        preview.matches.append(QuestionMatch(each, len(each.answers), prompt))
    _require_a_prompt(preview)
    taken = [each.question for each in preview.matches if each.prompt]
    plan = ImportPlan(wanted_of({}, one_picture=False), questions=[q.prompt_id for q in taken])
    grid, _ = plan.table(export)
    preview.fields = ["candidate_id"]
    preview.titles = [title for title in grid.titles[len(LEADING_TITLES) :] if title]
    if export.learner_title:
        preview.found = {"candidate_id": export.learner_title}
    learner = recall.learner_title(_values(grid, preview.titles))
    _choose_columns(preview, choices, {"candidate_id": learner})
    others = {} if preview.columns == preview.found else {"candidate_id": "", **preview.columns}
    plan = plan._replace(wanted=wanted_of(others, one_picture=False))
    _take(preview, _noted(preview, plan.read(export)))
    if varying := [each for each in taken if each.varies]:
        preview.notes.append(VARIES.format(name_questions(varying)))


def _values(grid: Grid, titles: Sequence[str]) -> dict[str, set[str]]:
    rows = [cells for _, cells in islice(grid.rows, ROWS_COMPARED)]
    places = {title: grid.titles.index(title) for title in titles}
    return {title: {cells[at].strip() for cells in rows} - {""} for title, at in places.items()}


def _noted(preview: FilePreview, read: Imported) -> list[Entry]:
    """Advice about the command line's options isn't for the console."""
    preview.notes = [note for note in read.notes if "--column" not in note]
    preview.attempt_title = read.attempt_title
    return list(read.entries)


def _choose_columns(preview: FilePreview, choices: Choices, guesses: Mapping[str, str]) -> None:
    columns = {name: its for name, its in guesses.items() if its and name not in choices.columns}
    columns |= preview.found
    for name, title in choices.columns.items():
        if name in preview.fields and title in preview.titles:
            columns[name] = title
        elif title == NO_COLUMN:
            columns.pop(name, None)
    if columns.get("question", NO_COLUMN) == columns.get("prompt_id"):
        del columns["question"]
    preview.columns = columns


def _chosen(choices: Choices, question: str, prompts: Sequence[str], guess: str) -> str:
    chosen = choices.about.get(question, guess)
    return chosen if not chosen or chosen in prompts else guess


def _require_a_prompt(preview: FilePreview) -> None:
    if not any(each.prompt for each in preview.matches):
        raise InputError("Choose the picture that the responses are about.")


def _take(preview: FilePreview, entries: Iterable[Entry]) -> None:
    _require_a_prompt(preview)
    about = {each.question.prompt_id: each.prompt for each in preview.matches}
    preview.entries = [
        each._replace(response=replace(each.response, prompt_id=prompt))
        for each in entries
        if (prompt := about[each.response.prompt_id])
    ]
