"""Storing what a file adds to an exam, with what it takes to undo that."""

import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import NamedTuple

from sqlalchemy import Connection, func, insert, select

from pictomark.db.dialects import clock
from pictomark.db.import_tables import import_changes, imports
from pictomark.db.tables import responses
from pictomark.entries import Entry
from pictomark.exams.exam import Exam
from pictomark.exams.importing.comparison import Comparison, Pairing, compare, in_parts
from pictomark.exams.stats.search_index import reindex
from pictomark.exams.submission import (
    UPDATE_BY_ROW,
    Intake,
    Receipt,
    columns_as_stored,
    require_names,
)

CHOICES_FORMAT = 1


class FileImport(NamedTuple):
    file: str
    author: str
    entries: Collection[Entry]
    attempt_title: str | None  # None if the file has ids of its own.
    choices: Mapping[str, object] = MappingProxyType({})  # To offer again for the next file.

    def compared_with(self, exam: Exam) -> Comparison:
        with exam.database.reading() as connection:
            return compare(connection, exam.id, self.entries, self.attempt_title)


def store_import(
    connection: Connection,
    exam: Exam,
    sent: FileImport,
    check: Callable[[Comparison], None],
    *,
    revise: bool = False,
    by_id: bool = False,
) -> Receipt:
    """`check` sees what is about to happen, and may raise. Changed responses stay as they are
    unless `revise` is given. The lock must be ALONE if anything may be replaced.

    `by_id` keeps the rules for programs that send ids: a changed response is refused, and
    revising takes a new question too.
    """
    require_names(sent.entries)
    found = compare(connection, exam.id, sent.entries, sent.attempt_title)
    check(found)
    replaced = found.filled + (found.changed + found.reworded * by_id) * revise
    if by_id and not revise:
        Intake(connection, exam, revise=False).take([each.entry for each in found.changed])
    before = _last_response(connection, exam)
    adding = Intake(connection, exam, revise=False)
    for some in in_parts(e for e in sent.entries if e.response.response_id not in found.known_ids):
        adding.take([_under_a_free_id(entry, found) for entry in some])
    Intake(connection, exam, revise=True).take([each.entry for each in replaced])
    if notes := [
        {"row": old.id, "candidate": new.candidate or None, "other_columns": columns_as_stored(new)}
        for new, old in found.annotated
    ]:
        connection.execute(UPDATE_BY_ROW, notes)
        reindex(connection, [old.id for _, old in found.annotated])
    revised = len(replaced) - len(found.filled)
    if found.new or revised or notes:
        record = insert(imports).values(
            exam_id=exam.id,
            file=sent.file,
            author=sent.author,
            made_at=clock(connection),
            choices=json.dumps({"format": CHOICES_FORMAT, **sent.choices}),
            after_response=before,
            last_response=_last_response(connection, exam),
            new=found.new,
            replaced=revised,
        )
        number = connection.execute(record.returning(imports.c.id)).scalar_one()
        _remember(connection, number, replaced, found.annotated)
    kept = 0 if revise else len(found.changed)
    return Receipt(exam, found.new, revised, found.total - found.new - revised - kept)


def _under_a_free_id(entry: Entry, found: Comparison) -> Entry:
    if name := found.fresh_ids.get(entry.response.response_id):
        return entry._replace(response=replace(entry.response, response_id=name))
    return entry


def _last_response(connection: Connection, exam: Exam) -> int:
    last = select(func.max(responses.c.id)).where(responses.c.exam_id == exam.id)
    return connection.scalar(last) or 0


def _remember(
    connection: Connection, number: int, replaced: list[Pairing], annotated: list[Pairing]
) -> None:
    revised = {old.id for _, old in replaced}
    rows = {
        old.id: {
            **{name: old._mapping[name] for name in _KEPT},
            "import_id": number,
            "response_id": old.id,
            "revision": old.revision if old.id in revised else None,
        }
        for _, old in (*replaced, *annotated)
    }
    if rows:
        connection.execute(insert(import_changes), list(rows.values()))


_KEPT = ("candidate", "other_columns", "result_id", "override_id")
