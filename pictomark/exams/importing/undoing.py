"""Taking back an import: its responses go, and those that it altered come back as they were."""

from typing import Any

from sqlalchemy import ColumnElement, Connection, Table, and_, delete, func, insert, select, update

from pictomark.db.delivery_tables import deliveries
from pictomark.db.dialects import AnyRow, AnySelect, clock
from pictomark.db.import_tables import import_changes, imports
from pictomark.db.tables import (
    LIVE,
    current_results,
    earlier_revisions,
    overrides,
    responses,
    results,
)
from pictomark.errors import ConflictError, NotFoundError
from pictomark.exams.delivery.outbox import UNSENT, Event, announce
from pictomark.exams.erasure import empty_the_journal, erase_within
from pictomark.exams.exam import Exam, LockMode
from pictomark.exams.queueing import enqueue
from pictomark.exams.scales import convert_strays
from pictomark.exams.stats.counting import recounting
from pictomark.exams.stats.search_index import reindex
from pictomark.exams.submission import CONTENT, retire_texts

IMPORTS_LISTED = 20


def recent_imports(exam: Exam) -> list[AnyRow]:
    """The latest first, with the verdicts that undoing each would end, and its results sent."""
    decided = (
        select(func.count())
        .select_from(responses.join(current_results))
        .where(_added_by(imports.c), current_results.c.override_id.is_not(None))
    )
    replaced = import_changes.c.response_id == current_results.c.response_id
    since = (
        select(func.count())
        .select_from(import_changes.join(current_results, replaced))
        .where(import_changes.c.import_id == imports.c.id, import_changes.c.revision.is_not(None))
        .where(current_results.c.override_id.is_not(None))
    )
    verdicts = decided.scalar_subquery() + since.scalar_subquery()
    sent = (
        select(func.count(deliveries.c.response_id.distinct()))
        .select_from(responses.join(deliveries))
        .where(_added_by(imports.c), ~UNSENT)
    )
    listed = select(imports, verdicts.label("verdicts"), sent.scalar_subquery().label("sent"))
    listed = listed.where(imports.c.exam_id == exam.id).order_by(imports.c.id.desc())
    with exam.database.reading() as connection:
        return list(connection.execute(listed.limit(IMPORTS_LISTED)))


def undo_import(exam: Exam, number: int) -> tuple[int, int]:
    """How many responses were deleted, and how many got their earlier text back."""
    with exam.lock(LockMode.ALONE) as connection:
        ours = (imports.c.id == number) & (imports.c.exam_id == exam.id)
        if not (record := connection.execute(select(imports).where(ours)).one_or_none()):
            raise NotFoundError("That import has already been undone.")
        altered = select(import_changes).where(import_changes.c.import_id == number)
        changes = connection.execute(altered).all()
        touched = responses.c.id.in_(altered.with_only_columns(import_changes.c.response_id))
        _require_no_later_change(connection, number, _added_by(record) | touched)
        with recounting(connection, exam.id, touched):
            restored = sum(_restore(connection, exam, each) for each in changes)
        reindex(connection, [each.response_id for each in changes])
        convert_strays(connection, exam.id)
        deleted = erase_within(connection, exam, _added_by(record))
        connection.execute(delete(imports).where(ours))
    empty_the_journal(exam.database)
    return deleted, restored


def _added_by(record: Any) -> ColumnElement[bool]:
    """`record` is a row of `imports`, or its columns."""
    within = (responses.c.id > record.after_response) & (responses.c.id <= record.last_response)
    return and_(responses.c.exam_id == record.exam_id, within)


def _require_no_later_change(connection: Connection, number: int, its: ColumnElement[bool]) -> None:
    later = import_changes.alias()
    again = (
        select(imports.c.file)
        .join(later)
        .where(
            imports.c.id > number,
            later.c.revision.is_not(None),
            later.c.response_id.in_(select(responses.c.id).where(its)),
        )
    )
    if file := connection.scalar(again.order_by(imports.c.id.desc()).limit(1)):
        raise ConflictError(
            f"The later import of {file!r} changed some of these responses. Undo that one first."
        )


def _restore(connection: Connection, exam: Exam, change: AnyRow) -> bool:
    """The history only grows, so the earlier text, result and verdict return as a new revision."""
    id_, earlier = change.response_id, earlier_revisions.c
    was = select(*earlier[CONTENT]).where(earlier.response_id == id_)
    if change.revision and _is_revised_since(connection, change, was):
        return False
    its_own = update(responses).where(responses.c.id == id_)
    connection.execute(
        its_own.values(candidate=change.candidate, other_columns=change.other_columns)
    )
    if not (old := connection.execute(was.where(earlier.revision == change.revision)).first()):
        return False
    now = clock(connection)
    retire_texts(connection, [id_])
    back = its_own.values(**old._asdict(), revision=responses.c.revision + 1, submitted_at=now)
    revision = connection.execute(back.returning(responses.c.revision)).scalar_one()
    result = _copy(connection, results, change.result_id, revision, run_id=None, replaces=None)
    if result is None:
        enqueue(connection, select().where(responses.c.id == id_), LIVE, now)
        return True
    verdict = _copy(connection, overrides, change.override_id, revision, person_id=None)
    current = insert(current_results).values(response_id=id_, result_id=result, override_id=verdict)
    connection.execute(current)
    announce(
        connection, exam.id, Event.RESCORED, select(responses.c.id).where(responses.c.id == id_)
    )
    return True


def _is_revised_since(connection: Connection, change: AnyRow, earlier_texts: AnySelect) -> bool:
    """A revision that a platform sent after the import is not the import's to take back."""
    imported = earlier_texts.where(earlier_revisions.c.revision == change.revision + 1)
    latest = select(*responses.c[CONTENT]).where(responses.c.id == change.response_id)
    return connection.execute(imported).first() not in (None, connection.execute(latest).one())


def _copy(
    connection: Connection, table: Table, id_: int | None, revision: int, **cleared: None
) -> int | None:
    if not (row := connection.execute(select(table).where(table.c.id == id_)).first()):
        return None
    values = row._asdict() | cleared | {"revision": revision}
    del values["id"]
    return int(connection.execute(insert(table).values(values).returning(table.c.id)).scalar_one())
