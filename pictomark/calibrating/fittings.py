"""The progress of fitting a calibration, kept where every server can show it."""

from collections.abc import Collection
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import Connection, delete, exists, insert, select, update

from pictomark.db.database import Database
from pictomark.db.dialects import clock
from pictomark.db.review_tables import fittings, proposals
from pictomark.db.tables import activations
from pictomark.errors import ConflictError, NotFoundError
from pictomark.exams.exam import Exam, LockMode

SILENCE_SECONDS = 120
_INTERRUPTED = "The server stopped while it was fitting. No label is lost, so fit again."


class FittingStage(StrEnum):
    LOADING = "loading"
    READING = "reading"
    FITTING = "fitting"
    COMPARING = "comparing"
    READY = "ready"
    FAILED = "failed"


class Fitting(NamedTuple):
    id: int
    author: str
    started_at: float
    stage: str
    done: int
    total: int
    problem: str | None

    @property
    def under_way(self) -> bool:
        return self.stage not in (FittingStage.READY, FittingStage.FAILED)


def latest_fitting(connection: Connection, exam: Exam) -> Fitting | None:
    ours = select(*fittings.c[Fitting._fields], fittings.c.alive_until)
    ours = ours.where(fittings.c.exam_id == exam.id).order_by(fittings.c.id.desc()).limit(1)
    if (row := connection.execute(ours).one_or_none()) is None:
        return None
    fitting = Fitting._make(row[:-1])
    if fitting.under_way and row.alive_until < clock(connection):
        return fitting._replace(stage=FittingStage.FAILED, problem=_INTERRUPTED)
    return fitting


def begin_fitting(exam: Exam, author: str) -> int:
    """It replaces the earlier ones, but for those whose calibration has been in force."""
    with exam.lock(LockMode.ADDING) as connection:
        if (last := latest_fitting(connection, exam)) and last.under_way:
            raise ConflictError(f"{last.author} is already fitting a calibration for this exam.")
        had = select(activations.c.version).where(activations.c.exam_id == exam.id)
        used = exists().where(proposals.c.fitting_id == fittings.c.id, proposals.c.version.in_(had))
        connection.execute(delete(fittings).where(fittings.c.exam_id == exam.id, ~used))
        now = clock(connection)
        row = {"exam_id": exam.id, "author": author, "stage": FittingStage.LOADING.value}
        new = insert(fittings).values(**row, started_at=now, alive_until=now + SILENCE_SECONDS)
        return int(connection.execute(new.returning(fittings.c.id)).scalar_one())


def note_progress(
    connection: Connection, fitting: int, stage: FittingStage, done: int = 0, total: int = 0
) -> None:
    """It raises once the fitting is unwanted, as it is after an erasure."""
    row = update(fittings).where(fittings.c.id == fitting)
    if not connection.execute(row.values(stage=stage.value, done=done, total=total)).rowcount:
        raise NotFoundError("The fitting has been called off.")


def keep_alive(database: Database, numbers: Collection[int]) -> None:
    for number in numbers:
        with database.transaction() as connection:
            row = update(fittings).where(fittings.c.id == number)
            connection.execute(row.values(alive_until=clock(connection) + SILENCE_SECONDS))


def note_failure(database: Database, fitting: int, problem: str) -> None:
    with database.transaction() as connection:
        row = update(fittings).where(fittings.c.id == fitting)
        connection.execute(row.values(stage=FittingStage.FAILED.value, problem=problem))
