"""Giving an exam, a prompt or a response another name. Results and verdicts stay."""

import json

from sqlalchemy import ColumnElement, Connection, Table, bindparam, exists, select, update

from pictomark.db.tables import earlier_revisions, exams, jobs, prompts, responses, results
from pictomark.entries import require_name
from pictomark.errors import ConflictError, InputError
from pictomark.exams.exam import Exam, LockMode
from pictomark.exams.prompts import StoredPrompt
from pictomark.exams.stats.search_index import reindex

RESULTS_PER_STATEMENT = 2_000


def rename_exam(exam: Exam, name: str) -> None:
    if "/" in name:
        raise InputError("An exam's name can't hold “/”, since platforms put it in an address.")
    with exam.lock(LockMode.ALONE) as connection:
        _rename(connection, exams, exam.id, name, exams.c.organisation == exam.organisation)


def rename_prompt(exam: Exam, prompt: StoredPrompt, name: str) -> None:
    with exam.lock(LockMode.ALONE) as connection:
        _rename(connection, prompts, prompt.id, name, prompts.c.exam_id == exam.id)
        once = select(earlier_revisions.c.response_id)
        its = (responses.c.prompt_id == prompt.id) | responses.c.id.in_(
            once.where(earlier_revisions.c.prompt_id == prompt.id)
        )
        _rewrite_results(connection, exam, its, "prompt_id", prompt.name, name)


def rename_response(exam: Exam, response_id: str, name: str, candidate: str) -> None:
    """No candidate makes it anonymous."""
    if candidate:
        require_name("candidate_id", candidate)
    with exam.lock(LockMode.ALONE) as connection:
        its = responses.c.id == (id_ := exam.response(connection, response_id).id)
        _rename(connection, responses, id_, name, responses.c.exam_id == exam.id)
        connection.execute(update(responses).where(its).values(candidate=candidate or None))
        reindex(connection, [id_])
        _rewrite_results(connection, exam, its, "response_id", response_id, name)


def _rename(
    connection: Connection, table: Table, id_: int, name: str, siblings: ColumnElement[bool]
) -> None:
    require_name("name", name)
    if connection.scalar(select(exists().where(siblings, table.c.name == name, table.c.id != id_))):
        raise ConflictError(f"Another {table.name[:-1]} is named {name!r}. Choose another name.")
    connection.execute(update(table).where(table.c.id == id_).values(name=name))


def _rewrite_results(
    connection: Connection, exam: Exam, which: ColumnElement[bool], field: str, old: str, new: str
) -> None:
    """A stored result holds its names, and so does a batch that a worker is scoring."""
    theirs = select(responses.c.id).where(responses.c.exam_id == exam.id, which)
    held = exists().where(jobs.c.response_id.in_(theirs), jobs.c.lease.is_not(None))
    if connection.scalar(select(held)):
        raise ConflictError("A worker is scoring it just now. Try again in a moment.")
    stored = select(results.c.id, results.c.record).where(results.c.response_id.in_(theirs))
    stored, after = stored.order_by(results.c.id).limit(RESULTS_PER_STATEMENT), 0
    while page := connection.execute(stored.where(results.c.id > after)).all():
        records = ((id_, json.loads(record)) for id_, record in page)
        if rows := [
            {"row": id_, "record": json.dumps(its | {field: new}, separators=(",", ":"))}
            for id_, its in records
            if its[field] == old
        ]:
            connection.execute(update(results).where(results.c.id == bindparam("row")), rows)
        after = page[-1].id
