"""Storing responses: all of a submission or none of it, and never the same one twice."""

import json
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    bindparam,
    case,
    delete,
    func,
    insert,
    select,
    update,
)

from pictomark.db.dialects import AnyRow, among, clock, insert_many, upsert
from pictomark.db.tables import LIVE, current_results, earlier_revisions, exams, jobs, responses
from pictomark.encoders.pictures import Picture
from pictomark.entries import Entry, require_name
from pictomark.errors import ConflictError, InputError, name_a_few
from pictomark.exams.activation import NO_SETTINGS, ActivationKind, put_in_force
from pictomark.exams.artifacts import ArtifactStore
from pictomark.exams.delivery.outbox import Route, set_route
from pictomark.exams.exam import Exam, LockMode, lock_exam
from pictomark.exams.prompts import prompt_rows, register_pictures, register_settings
from pictomark.exams.queueing import Priority, enqueue
from pictomark.exams.shown_prompts import ShownPrompt, record_shown
from pictomark.exams.stats.counting import count_submitted, recounting
from pictomark.exams.stats.search_index import reindex
from pictomark.scoring.prompts import PromptSettings

ROWS_PER_STATEMENT = 10_000
SUBMISSION = "submission"  # The author of what a submission puts in force.
CONTENT = ("prompt_id", "text", "question", "min_words")


class Receipt(NamedTuple):
    exam: Exam
    new: int
    revised: int
    repeated: int


def store_submission(
    artifacts: ArtifactStore,
    organisation: str,
    exam_name: str,
    entries: Collection[Entry],
    pictures: Mapping[str, Picture],
    *,
    revise: bool = False,
    prompt_settings: Mapping[str, PromptSettings] = NO_SETTINGS,
) -> Receipt:
    """With any new prompts and, if it is new, the exam."""
    require_names(entries)
    names, lock = (organisation, exam_name), _lock_mode(revise or bool(prompt_settings))
    with with_prompts(artifacts, *names, pictures, prompt_settings, lock) as (connection, exam):
        return Intake(connection, exam, revise).take(entries)


@contextmanager
def with_prompts(
    artifacts: ArtifactStore,
    organisation: str,
    exam_name: str,
    pictures: Mapping[str, Picture],
    prompt_settings: Mapping[str, PromptSettings],
    lock: LockMode,
) -> Iterator[tuple[Connection, Exam]]:
    """A transaction in which the exam exists, is locked, and has these prompts.

    A new exam starts with the model and calibration that the artifact store's settings name.
    """
    for name, picture in pictures.items():
        require_name("prompt_id", name)
        picture.require_readable()  # The sender can mend a damaged picture; a worker can't.
    database, settings, calibration = artifacts.database, artifacts.settings, ""
    if not (exam := Exam.find(database, organisation, exam_name)):
        calibration = artifacts.store(artifacts.read(settings.calibration, settings.model))
    with database.transaction() as connection:
        exam_id = (
            exam.id if exam else _create_exam(connection, organisation, exam_name, calibration)
        )
        if not lock_exam(connection, exam_id, lock):
            raise ConflictError(f"The exam {exam_name!r} has just been erased.")
        register_pictures(connection, exam_id, pictures, SUBMISSION)
        register_settings(connection, exam_id, prompt_settings, SUBMISSION)
        yield connection, Exam(database, exam_id, organisation, exam_name)


def add_responses(
    exam: Exam,
    entries: Collection[Entry],
    *,
    revise: bool = False,
    route: Route | None = None,
    shown: ShownPrompt | None = None,
    awaited: bool = False,
) -> Receipt:
    """To prompts that the exam has. `route` is where their results must go back to."""
    require_names(entries)
    with exam.lock(_lock_mode(revise)) as connection:
        receipt = Intake(connection, exam, revise).take(entries, awaited or bool(route))
        names = [entry.response.response_id for entry in entries]
        if shown and receipt.new:
            record_shown(connection, exam.named_among(connection, names), shown)
        if route:
            set_route(
                connection, select(responses.c.id).where(exam.named_among(connection, names)), route
            )
    return receipt


def _lock_mode(may_replace: bool) -> LockMode:
    return LockMode.ALONE if may_replace else LockMode.ADDING


def require_names(entries: Collection[Entry]) -> None:
    counts: Counter[str] = Counter()
    for response, candidate, _ in entries:
        counts[response.response_id] += 1
        require_name("response_id", response.response_id)
        if candidate:
            require_name("candidate_id", candidate)
    if len(counts) < len(entries):
        doubled = [name for name, count in counts.items() if count > 1]
        raise InputError(f"The response_id {name_a_few(doubled)} is used more than once.")


def _create_exam(connection: Connection, organisation: str, name: str, calibration: str) -> int:
    create = upsert(connection, exams).values(
        organisation=organisation, name=name, calibration=calibration
    )
    if created := connection.scalar(create.on_conflict_do_nothing().returning(exams.c.id)):
        put_in_force(connection, created, ActivationKind.CALIBRATION, None, calibration, SUBMISSION)
    ours = select(exams.c.id).where(exams.c.organisation == organisation, exams.c.name == name)
    return int(connection.execute(ours).scalar_one())


class Intake:
    def __init__(self, connection: Connection, exam: Exam, revise: bool) -> None:
        self._connection, self._exam, self._revise = connection, exam, revise
        self._now = clock(connection)
        self._prompts: dict[str, AnyRow] = {}
        self._new = self._revised = 0
        self._priority = Priority.BULK

    def take(self, entries: Collection[Entry], awaited: bool = False) -> Receipt:
        self._priority = Priority.of(len(entries), awaited)
        names = {entry.response.prompt_id for entry in entries}
        for name in names:
            require_name("prompt_id", name)
        self._prompts = prompt_rows(self._connection, self._exam.id, names)
        if unknown := names - self._prompts.keys():
            raise InputError(f"This exam has no picture for the prompt {name_a_few(unknown)}.")
        rest = iter(entries)
        while some := list(islice(rest, ROWS_PER_STATEMENT)):
            self._add(some)
        return Receipt(
            self._exam, self._new, self._revised, len(entries) - self._new - self._revised
        )

    def _add(self, entries: Sequence[Entry]) -> None:
        known = select(responses.c.name, responses.c.id, responses.c.candidate)
        known = known.add_columns(*responses.c[CONTENT]).where(self._named(entries))
        stored = {name: row for name, *row in self._connection.execute(known)}
        new, changed, claimed = [], {}, []
        for entry in entries:
            if (name := entry.response.response_id) not in stored:
                new.append(entry)
                continue
            id_, candidate, *content = stored[name]
            if candidate and entry.candidate not in ("", candidate):
                raise ConflictError(
                    f"The response {name!r} belongs to another candidate, so nothing was stored."
                )
            if entry.candidate and not candidate:
                claimed.append({"row": id_, "candidate": entry.candidate})
            if not self._repeats(entry, content):
                changed[id_] = entry
        if claimed:
            self._connection.execute(UPDATE_BY_ROW, claimed)
            reindex(self._connection, [each["row"] for each in claimed])
        if changed and self._revise:
            revised = among(self._connection, responses.c.id, changed)
            with recounting(self._connection, self._exam.id, revised):
                self._replace(changed)
        elif changed:
            self._require_replays(changed)
        if new:
            self._insert(new)

    def _insert(self, entries: Sequence[Entry]) -> None:
        names = ("exam_id", "revision", "submitted_at", "name", "candidate", "other_columns")
        shared = self._exam.id, 1, self._now
        rows = (
            (
                *shared,
                each.response.response_id,
                each.candidate or None,
                columns_as_stored(each),
                *content,
            )
            for each, content in zip(entries, map(self._content, entries), strict=True)
        )
        insert_many(self._connection, responses, (*names, *CONTENT), rows)
        self._queue(entries)
        prompt_ids = (self._prompts[each.response.prompt_id].id for each in entries)
        count_submitted(self._connection, self._exam.id, prompt_ids)
        self._new += len(entries)

    def _replace(self, changed: Mapping[int, Entry]) -> None:
        connection = self._connection
        retire_texts(connection, changed)
        rows = [
            dict(
                zip(CONTENT, self._content(entry), strict=True),
                row=id_,
                now_for=self._prompts[entry.response.prompt_id].id,
                sent=columns_as_stored(entry),
            )
            for id_, entry in changed.items()
        ]
        same_prompt = responses.c.prompt_id == bindparam("now_for")
        revised = UPDATE_BY_ROW.values(
            revision=responses.c.revision + 1,
            submitted_at=self._now,
            shown_picture=case((same_prompt, responses.c.shown_picture)),
            other_columns=func.coalesce(bindparam("sent"), responses.c.other_columns),
        )
        connection.execute(revised, rows)
        self._queue(list(changed.values()))
        self._revised += len(changed)

    def _require_replays(self, changed: Mapping[int, Entry]) -> None:
        """A late repeat of a submission that has since been revised is no conflict."""
        earlier = earlier_revisions.c
        past = select(earlier.response_id, *earlier[CONTENT])
        found = self._connection.execute(
            past.where(among(self._connection, earlier.response_id, changed))
        )
        replayed = {id_ for id_, *content in found if self._repeats(changed[id_], content)}
        if conflicts := [
            entry.response.response_id for id_, entry in changed.items() if id_ not in replayed
        ]:
            raise ConflictError(
                f"This exam already has another text, prompt, question or min_words under "
                f"{name_a_few(conflicts)}, so nothing was stored. Give these responses new ids, "
                "or send them as revisions."
            )

    def _queue(self, entries: Sequence[Entry]) -> None:
        which = select().where(self._named(entries))
        enqueue(self._connection, which, LIVE, self._now, self._priority)

    def _named(self, entries: Sequence[Entry]) -> ColumnElement[bool]:
        names = [entry.response.response_id for entry in entries]
        return self._exam.named_among(self._connection, names)

    def _content(self, entry: Entry) -> tuple[Any, ...]:
        sent, prompt = entry.response, self._prompts[entry.response.prompt_id]
        min_words = prompt.min_words if sent.min_words is None else sent.min_words
        return prompt.id, sent.text, sent.question or prompt.question, min_words

    def _repeats(self, entry: Entry, stored: Sequence[Any]) -> bool:
        """What is left to the prompt matches, even if the prompt has been reworded since."""
        sent, (prompt_id, text, question, min_words) = entry.response, stored
        return bool(
            (self._prompts[sent.prompt_id].id, sent.text) == (prompt_id, text)
            and sent.question in ("", question)
            and sent.min_words in (None, min_words)
        )


def retire_texts(connection: Connection, ids: Collection[int]) -> None:
    """The old text's results and overrides stay in the history, and no longer count."""
    kept = ("revision", "submitted_at", *CONTENT)
    for table in (jobs, current_results):
        connection.execute(delete(table).where(among(connection, table.c.response_id, ids)))
    old = select(responses.c.id, *responses.c[kept]).where(among(connection, responses.c.id, ids))
    connection.execute(insert(earlier_revisions).from_select(["response_id", *kept], old))


UPDATE_BY_ROW = update(responses).where(responses.c.id == bindparam("row"))


def columns_as_stored(entry: Entry) -> str | None:
    return json.dumps(dict(entry.columns)) if entry.columns else None
