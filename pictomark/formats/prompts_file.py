"""The table in which examiners set prompts' tasks, panels, key points and model answers.

A prompt has as many rows as it needs: each can hold one key point and one model answer.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import zip_longest
from pathlib import Path
from typing import Any

from pictomark.errors import InputError
from pictomark.formats.prompt_settings import (
    given_settings,
    panels_as_text,
    task_named,
    typed_key_point,
    typed_panels,
)
from pictomark.formats.result_files import writing_csv
from pictomark.formats.table import read_table
from pictomark.scoring.prompts import PromptSettings

_OF_A_POINT = ("key_point", "also", "weight", "picture")
COLUMNS = ("prompt_id", "task", "panels", *_OF_A_POINT, "model_answer")
# The column that speaks for each setting.
_FIELDS = {
    "task": "task",
    "panels": "panels",
    "key_point": "key_points",
    "model_answer": "model_answers",
}


def read_prompts_file(path: Path) -> dict[str, PromptSettings]:
    """By prompt_id. They speak only for the settings that the file has a column for."""
    typed: dict[str, dict[str, Any]] = {}
    for line, cells in read_table(path, COLUMNS[:1], COLUMNS[1:]):
        if not (blank := {field: None for column, field in _FIELDS.items() if column in cells}):
            raise InputError(f"{path} sets nothing. Add a column: {', '.join(_FIELDS)}.")
        try:
            if not (prompt_id := cells["prompt_id"].strip()):
                raise InputError("The prompt_id is empty. Give it in every row.")
            _add_row(typed.setdefault(prompt_id, blank), cells)
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
    if not typed:
        raise InputError(f"{path} has no prompts under its header.")
    return {prompt_id: _settings(path, prompt_id, fields) for prompt_id, fields in typed.items()}


def _add_row(fields: dict[str, Any], cells: Mapping[str, str]) -> None:
    for name, read in ("task", task_named), ("panels", typed_panels):
        if value := read(cells.get(name, "")):
            if fields[name] not in (None, value):
                raise InputError(f"An earlier row gives this prompt another value for {name}.")
            fields[name] = value
    if "".join(point := [cells.get(name, "") for name in _OF_A_POINT]).strip():
        fields["key_points"] = [*(fields.get("key_points") or ()), typed_key_point(*point)]
    if answer := cells.get("model_answer", "").strip():
        fields["model_answers"] = [*(fields["model_answers"] or ()), answer]


def _settings(path: Path, prompt_id: str, fields: dict[str, Any]) -> PromptSettings:
    if "model_answers" in fields:
        fields["model_answers"] = fields["model_answers"] or ()
    try:
        return given_settings(**fields)
    except InputError as error:
        raise InputError(f"{path}, prompt {prompt_id[:60]!r}: {error}") from None


def write_prompts_file(path: Path, prompts: Iterable[tuple[str, PromptSettings]]) -> None:
    if path.exists():
        raise InputError(f"{path} exists, and may hold an examiner's work. Name another file.")
    with writing_csv(path) as write:
        write(COLUMNS)
        for prompt_id, settings in prompts:
            for row in _rows(settings):
                write([prompt_id, *row])


def _rows(settings: PromptSettings) -> Iterator[list[object]]:
    once = [(settings.task or "", panels_as_text(settings.panels or ()))]
    for first, point, answer in zip_longest(
        once, settings.key_points or (), settings.model_answers
    ):
        cells = point and [point.name, "; ".join(point.also), point.weight, point.picture or ""]
        yield [*(first or ("", "")), *(cells or [""] * len(_OF_A_POINT)), answer or ""]
