"""Which of a file's responses are new to an exam, which it has, and which have changed."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from itertools import count, islice
from typing import NamedTuple

from sqlalchemy import Connection, select

from pictomark.db.dialects import AnyRow, among
from pictomark.db.tables import current_results, overrides, prompts, responses
from pictomark.entries import Entry
from pictomark.errors import ConflictError
from pictomark.exams.importing.matching import Matcher, Traits, telling_titles
from pictomark.exams.outcomes import OVERRIDING
from pictomark.exams.submission import ROWS_PER_STATEMENT
from pictomark.formats.answer_text import gist

_STORED = select(
    responses,
    prompts.c.name.label("prompt"),
    *current_results.c["result_id", "override_id"],
    *overrides.c["decision", "mark", "examiner"],
).select_from(responses.join(prompts).outerjoin(current_results).outerjoin(overrides, OVERRIDING))


class Pairing(NamedTuple):
    entry: Entry  # Under the stored response's id.
    stored: AnyRow

    @property
    def has_verdict(self) -> bool:
        return self.stored.decision is not None


@dataclass
class Comparison:
    total: int
    known_ids: set[str] = field(default_factory=set)  # The file's, of all that aren't new rows.
    fresh_ids: dict[str, str] = field(default_factory=dict)  # For new rows whose id is in use.
    filled: list[Pairing] = field(default_factory=list)  # Stored blank, and now answered.
    changed: list[Pairing] = field(default_factory=list)  # Another text, or another picture.
    reworded: list[Pairing] = field(default_factory=list)  # Same id and answer, new question.
    annotated: list[Pairing] = field(default_factory=list)  # With other side columns.
    maybe_edits: int = 0  # New rows that no time tells apart from a stored response that is absent.

    @property
    def new(self) -> int:
        return self.total - len(self.known_ids) + len(self.filled)

    @property
    def known(self) -> int:
        return self.total - self.new - len(self.changed)

    @property
    def doubt(self) -> str:
        """What the user should know about the guess that was made, if there was one."""
        return bool(self.maybe_edits) * (
            f"New responses whose candidate already has one to that prompt: {self.maybe_edits:,}. "
            "The file has no times, so each is another attempt, and the best one counts. "
            "If they are corrections, make them in the whole earlier file, and import that instead."
        )

    @property
    def verdicts(self) -> list[Pairing]:
        """Those that replacing the changed responses would end."""
        return [each for each in self.changed if each.has_verdict]

    def add(self, entry: Entry, old: AnyRow, own_ids: bool) -> None:
        sent = entry.response
        if own_ids and old.candidate and entry.candidate not in ("", old.candidate):
            raise ConflictError(
                f"The response {old.name!r} belongs to another candidate, so nothing was stored."
            )
        self.known_ids.add(sent.response_id)
        columns = columns_of(old) | dict(entry.columns)
        same = replace(sent, response_id=old.name)
        pairing = Pairing(Entry(same, old.candidate or entry.candidate, columns), old)
        text, was = gist(sent.text), gist(old.text)
        # Release 0.1 stored some answers with their HTML, or with Moodle's list of attachments.
        cleaned = sent.text.split() != old.text.split()
        if was and not text and not own_ids:
            return  # An older download, from before the learner had finished.
        if text and not was and not own_ids and not pairing.has_verdict:
            self.filled.append(pairing)
        elif (sent.prompt_id, text) != (old.prompt, was) or (cleaned and not own_ids):
            self.changed.append(pairing)
        else:
            asked = sent.question in ("", old.question) and sent.min_words in (None, old.min_words)
            if not (asked and sent.text == old.text) and own_ids and not pairing.has_verdict:
                self.reworded.append(pairing)
            if columns != columns_of(old) or (entry.candidate and not old.candidate):
                self.annotated.append(pairing)


def compare(
    connection: Connection, exam_id: int, entries: Collection[Entry], attempt_title: str | None
) -> Comparison:
    """`attempt_title` is None if the file has its own ids, which then say all."""
    found, own_ids = Comparison(len(entries)), attempt_title is None
    ours = _STORED.where(responses.c.exam_id == exam_id)
    if not connection.execute(ours.limit(1)).first():
        return found
    left: list[Entry] = []
    arrivals: set[float] = set()
    moved: dict[str, AnyRow] = {}  # Stored under a row's id, but for another picture.
    for some in in_parts(entries):
        names = among(connection, responses.c.name, [each.response.response_id for each in some])
        stored = {row.name: row for row in connection.execute(ours.where(names))}
        for entry in some:
            old = stored.get(entry.response.response_id)
            if old and (own_ids or old.prompt == entry.response.prompt_id):
                found.add(entry, old, own_ids)
                arrivals.add(old.submitted_at)
            elif not own_ids:
                left.append(entry)
                moved |= {old.name: old} if old else {}
    if attempt_title is None or not left:
        return found

    asked = among(connection, prompts.c.name, {each.response.prompt_id for each in left})
    rest = connection.execute(ours.where(asked).order_by(responses.c.id))
    olds = [row for row in rest if row.name not in found.known_ids]
    matcher = Matcher(
        [Traits(r.prompt_id, r.text, who, columns, attempt_title) for r, who, columns in left],
        [
            Traits(
                o.prompt, o.text, o.candidate or "", columns_of(o), attempt_title, o.submitted_at
            )
            for o in olds
        ],
        telling_titles(each.columns for each in islice(entries, ROWS_PER_STATEMENT)),
        arrivals,
    )
    pairs, found.maybe_edits = matcher.pairs(), matcher.maybe_edits()
    taken = {olds[place].name for place in pairs.values()}
    for at, entry in enumerate(left):
        name = entry.response.response_id
        if at in pairs:
            found.add(entry, olds[pairs[at]], own_ids)
        elif name in taken:
            free = (f"{name}.{number}" for number in count(2))
            found.fresh_ids[name] = next(
                each
                for each in free
                if not connection.execute(ours.where(responses.c.name == each)).first()
            )
        elif name in moved:
            found.add(entry, moved[name], own_ids)
    return found


def columns_of(row: AnyRow) -> dict[str, str]:
    return dict(json.loads(row.other_columns or "{}"))


def in_parts(entries: Iterator[Entry] | Collection[Entry]) -> Iterator[list[Entry]]:
    rest = iter(entries)
    while some := list(islice(rest, ROWS_PER_STATEMENT)):
        yield some
