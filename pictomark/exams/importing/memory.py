"""What an exam's earlier files say about how the next one should be read."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from itertools import count

from sqlalchemy import select

from pictomark.db.import_tables import imports
from pictomark.db.tables import responses
from pictomark.entries import Entry
from pictomark.exams.exam import Exam
from pictomark.exams.importing.storing import CHOICES_FORMAT
from pictomark.exams.prompts import StoredPrompt, prompts_of
from pictomark.formats.answer_text import gist
from pictomark.formats.exam_file import ExamFile
from pictomark.formats.recall import Recall
from pictomark.formats.spool import Derived

ANSWERS_RECALLED, IMPORTS_RECALLED = 500, 20


def recall_of(exam: Exam, prompts: Iterable[StoredPrompt]) -> Recall:
    recall = Recall()
    chosen = select(imports.c.choices).where(imports.c.exam_id == exam.id)
    latest = select(responses.c.text, responses.c.candidate).order_by(responses.c.id.desc())
    with exam.database.reading() as connection:
        earlier = connection.scalars(chosen.order_by(imports.c.id.desc()).limit(IMPORTS_RECALLED))
        for choices in map(json.loads, reversed(list(earlier))):
            if choices["format"] == CHOICES_FORMAT and "about" in choices:
                recall.about |= choices["about"]
                recall.columns, recall.encoding = choices["columns"], choices["encoding"]
        for prompt in prompts:
            its = latest.where(responses.c.prompt_id == prompt.id).limit(ANSWERS_RECALLED)
            rows = connection.execute(its).all()
            recall.answers[prompt.name] = {gist(text) for text, _ in rows} - {""}
            recall.learners |= {candidate for _, candidate in rows if candidate}
    return recall


def under_stored_prompts(exam: Exam, read: ExamFile) -> ExamFile:
    """A question's number moves when another is put before it, and its prompt must not."""
    if read.attempt_title is None or not (stored := prompts_of(exam)):
        return read
    same = {
        name: [each for each in stored if each.picture == picture.digest]
        for name, picture in read.pictures.items()
    }
    recall = recall_of(exam, {each for its in same.values() for each in its})
    answers = defaultdict(list)
    for entry in read.entries:
        answers[entry.response.prompt_id].append(entry.response.text)
    names: dict[str, str] = {}
    for question, its in same.items():
        free = [each.name for each in its if each.name not in names.values()]
        if prompt := recall.prompt_answered(answers[question], free):
            names[question] = prompt
    for question in (each for each in same if each not in names):
        free = [each.name for each in same[question] if each.name not in names.values()]
        if question not in free and read.is_export and len(free) == 1 and free[0] not in same:
            names[question] = free[0]
        elif question in names.values():
            used = {*same, *names.values(), *(each.name for each in stored)} - set(free)
            names[question] = next(n for at in count(2) if (n := f"{question}-{at}") not in used)
        else:
            names[question] = question
    moved = {question: name for question, name in names.items() if question != name}
    if not moved:
        return read
    return read._replace(
        entries=_renamed(read.entries, names),
        pictures={names[name]: picture for name, picture in read.pictures.items()},
        settings={names[name]: its for name, its in read.settings.items()},
        notes=[*read.notes, *(f"  {q} is this exam's prompt {n!r}." for q, n in moved.items())],
    )


def _renamed(entries: Collection[Entry], names: Mapping[str, str]) -> Collection[Entry]:
    def rename(entry: Entry) -> Entry:
        response = replace(entry.response, prompt_id=names[entry.response.prompt_id])
        return entry._replace(response=response)

    return Derived(rename, entries)
