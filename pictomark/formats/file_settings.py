"""Gathering what a response file, a prompts file and --task say about each prompt."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

from pictomark.entries import Entry
from pictomark.errors import InputError, name_a_few
from pictomark.formats.picture_folder import folded
from pictomark.formats.prompt_settings import TASKS, fields_of, merged
from pictomark.formats.prompts_file import read_prompts_file
from pictomark.formats.titles import key
from pictomark.scoring.prompts import PromptSettings, Task

EVERY_PROMPT = ""  # In place of a prompt_id.
T = TypeVar("T")


class FileSettings(NamedTuple):
    given: dict[str, PromptSettings]  # By prompt_id, for those about which anything is said.
    notes: list[str]


def tasks_in_column(file: str, entries: Collection[Entry]) -> FileSettings:
    """A `task` column that holds anything but our tasks is the user's own."""
    first = next(iter(entries), None)
    if not (title := first and next((t for t in first.columns if key(t) == "task"), None)):
        return FileSettings({}, [])
    found: defaultdict[str, set[Task]] = defaultdict(set)
    own = False
    for response, _, columns in entries:
        if task := TASKS.get(typed := columns[title].strip().casefold()):
            found[response.prompt_id].add(task)
        own |= bool(typed and not task)
    if own:
        note = (
            f"The task column of {file} isn't used, because it holds values other than "
            f"{', '.join(TASKS)}."
        )
        return FileSettings({}, [note] if found else [])
    for prompt_id, tasks in found.items():
        if len(tasks) > 1:
            raise InputError(
                f"{file} gives the prompt {prompt_id[:60]!r} the tasks "
                f"{' and '.join(sorted(tasks))}. A prompt has one task, so give each task a "
                "prompt_id of its own, or rename the column."
            )
    return FileSettings({name: PromptSettings(task=task) for name, [task] in found.items()}, [])


def with_options(
    earlier: FileSettings,
    prompt_ids: Collection[str],
    prompts_file: Path | None,
    tasks: Mapping[str, Task],
) -> FileSettings:
    """The prompts file overrules the column, and --task overrules both."""
    given, notes = dict(earlier.given), list(earlier.notes)
    if prompts_file:
        listed = read_prompts_file(prompts_file)
        found, strangers = _matched(listed, prompt_ids)
        if not found:
            raise InputError(f"{prompts_file} names none of the prompts {name_a_few(prompt_ids)}.")
        if strangers:
            notes.append(f"Not used from {prompts_file}: the prompt {name_a_few(strangers)}.")
        for name, its in found.items():
            # An empty cell doesn't undo the response file's task.
            from_column = fields_of(given[name]) if name in given and not its.task else {}
            given[name] = its.model_copy(update=from_column)
    named, strangers = _matched({k: v for k, v in tasks.items() if k != EVERY_PROMPT}, prompt_ids)
    if strangers:
        raise InputError(
            f"--task names {name_a_few(strangers)}, but the prompts are {name_a_few(prompt_ids)}."
        )
    for name in prompt_ids:
        if task := named.get(name) or tasks.get(EVERY_PROMPT):
            given[name] = merged(given.get(name, PromptSettings()), PromptSettings(task=task))
    return FileSettings(given, notes)


def _matched(
    by_name: Mapping[str, T], prompt_ids: Collection[str]
) -> tuple[dict[str, T], list[str]]:
    """By prompt_id, whatever the letter case; and the names that are no prompt's."""
    spellings = {folded(name): name for name in by_name}
    names = {each: each if each in by_name else spellings.get(folded(each)) for each in prompt_ids}
    used = set(names.values())
    found = {each: by_name[name] for each, name in names.items() if name is not None}
    return found, [name for name in by_name if name not in used]
