"""The one reader behind score, submit, sample and calibrate: any file, to entries and pictures."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from pictomark.encoders.pictures import Picture
from pictomark.entries import NO_COLUMNS, Entry
from pictomark.errors import InputError
from pictomark.formats.exports.export import Export
from pictomark.formats.file_options import FileOptions
from pictomark.formats.file_settings import tasks_in_column, with_options
from pictomark.formats.grids.grid import Grid
from pictomark.formats.import_plan import ImportPlan, wanted_of
from pictomark.formats.opening import as_export, open_file
from pictomark.formats.picture_folder import ResponseSource, folded, prompt_name, with_the_rest
from pictomark.formats.prompt_settings import require_suited
from pictomark.formats.questions import (
    THE_ONLY_ONE,
    VARIES,
    Question,
    export_pictures,
    name_questions,
    named_pictures,
)
from pictomark.formats.sources import Source
from pictomark.formats.table import Row
from pictomark.scoring.prompts import Prompt, PromptSettings
from pictomark.scoring.results import Response


class ExamFile(NamedTuple):
    entries: Collection[Entry]
    pictures: dict[str, Picture]  # By prompt_id.
    notes: list[str]  # How it was read, where that wasn't plain. They hold no learner's text.
    rows: Collection[Row]  # For each entry, its line, and its fields and further columns.
    settings: dict[str, PromptSettings]  # For the prompts about which anything was said.
    attempt_title: str | None  # As `Imported` has it.
    is_export: bool
    left_out: int  # The written answers to questions that have no picture.

    @property
    def prompts(self) -> dict[str, Prompt]:
        return {
            name: Prompt(picture, self.settings.get(name, PromptSettings()))
            for name, picture in self.pictures.items()
        }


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
    opened = open_file(
        path if path.is_dir() else Source.read(path), wanted, options.sheet, options.encoding
    )
    if isinstance(opened, Grid) and wanted.any_header:
        if options.texts:
            opened = as_export(opened, options.texts) or opened
        elif not wanted.fits(opened.titles) and "prompt_id" not in options.columns:
            opened = as_export(opened) or opened
    files: dict[str, Path] = {}
    left_out = 0
    if not isinstance(opened, Grid):
        files, notes, left_out = _picture_questions(str(path), opened, options)
    plan = ImportPlan(wanted, prompt_name(only) if only else "", questions=files, where=where)
    entries, rows, examples, table_notes, attempt_title = plan.read(opened)
    if isinstance(opened, Grid):
        files, notes = _named_prompts(opened.name, examples, options), []
    named = {prompt_id: Picture.read(file) for prompt_id, file in files.items()}

    def lines_of(prompt_ids: Collection[str]) -> list[int]:
        return [row.line for row in rows if row.cells["prompt_id"].strip() in prompt_ids]

    pictures = with_the_rest(named, options.pictures, examples, ResponseSource(path, lines_of))
    in_column = tasks_in_column(str(path), entries)
    settings, more_notes = with_options(in_column, pictures, options.prompts, options.tasks)
    for prompt_id, given in settings.items():
        require_suited(prompt_id, given, pictures[prompt_id])
    notes, is_export = [*notes, *table_notes, *more_notes], not isinstance(opened, Grid)
    return ExamFile(entries, pictures, notes, rows, settings, attempt_title, is_export, left_out)


def _picture_questions(
    name: str, export: Export, options: FileOptions
) -> tuple[dict[str, Path], list[str], int]:
    if not (questions := export.questions()):
        raise InputError(f"{name} looks like {export.kind}, but has no question.")
    files = export_pictures(name, questions, options.picture, options.pictures)
    notes = [f"Read {name} as {export.kind}."]
    notes += [f"  {q} is about {files[q.prompt_id]}." for q in questions if q.prompt_id in files]
    if skipped := [each for each in questions if each.prompt_id not in files]:
        notes.append(f"  Not scored, because they have no picture: {name_questions(skipped)}.")
    if title := options.columns.get("candidate_id", export.learner_title):
        notes.append(f"  Candidates are identified by {title!r}.")
    else:
        notes.append("  Candidates are anonymous. To name them, add --column candidate_id=TITLE.")
    if varying := [each for each in questions if each.varies and each.prompt_id in files]:
        notes.append(f"  {VARIES.format(name_questions(varying))}")
    return files, notes, sum(each.written_answers() for each in skipped)


def _named_prompts(name: str, responses: list[Response], options: FileOptions) -> dict[str, Path]:
    """As with a folder's pictures, prompts that differ only in letter case are one."""
    wordings = {each.prompt_id: each.question for each in responses}
    spellings = {folded(prompt_id): prompt_id for prompt_id in wordings}
    questions = [Question(prompt_id, [wordings[prompt_id]]) for prompt_id in spellings.values()]
    files = named_pictures(name, questions, options.picture)
    return {each: file for each in wordings if (file := files.get(spellings[folded(each)]))}
