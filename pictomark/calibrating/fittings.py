"""The progress of fitting a calibration, kept where every server can show it."""

from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import Connection, Update, delete, exists, insert, select, update

from pictomark.db.database import Database
from pictomark.db.dialects import clock
from pictomark.db.review_tables import errands, fittings, proposals
from pictomark.db.tables import activations
from pictomark.errors import ConflictError, NotFoundError
from pictomark.exams.errands import UNFINISHED, ErrandKind, add_errand
from pictomark.exams.exam import Exam, LockMode

_BROKEN = (
    "The fitting couldn't finish, and the workers' log says why. No label is lost, so fit again."
)


class FittingStage(StrEnum):
    WAITING = "waiting"
    LOADING = "loading"
    READING = "reading"
    FITTING = "fitting"
    COMPARING = "comparing"
    READY = "ready"
    FAILED = "failed"


_ENDED = (FittingStage.READY.value, FittingStage.FAILED.value)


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
        return self.stage not in _ENDED


def latest_fitting(connection: Connection, exam: Exam, *, ready: bool = False) -> Fitting | None:
    """With `ready`, the latest that has proposals."""
    has_errand = exists().where(errands.c.id == fittings.c.errand_id, UNFINISHED)
    ours = select(*fittings.c[Fitting._fields], has_errand).where(fittings.c.exam_id == exam.id)
    if ready:
        ours = ours.where(fittings.c.stage == FittingStage.READY.value)
    if (row := connection.execute(ours.order_by(fittings.c.id.desc()).limit(1)).first()) is None:
        return None
    fitting = Fitting._make(row[:-1])
    if fitting.under_way and not row[-1]:
        return fitting._replace(stage=FittingStage.FAILED, problem=_BROKEN)
    return fitting


def begin_fitting(exam: Exam, author: str) -> int:
    """Queue it for a worker. The earlier fit stays until this one is ready."""
    with exam.lock(LockMode.ADDING) as connection:
        if (last := latest_fitting(connection, exam)) and last.under_way:
            raise ConflictError(f"{last.author} is already fitting a calibration for this exam.")
        row = {"exam_id": exam.id, "author": author, "stage": FittingStage.WAITING.value}
        new = insert(fittings).values(**row, started_at=clock(connection))
        fitting = int(connection.execute(new.returning(fittings.c.id)).scalar_one())
        errand = add_errand(connection, exam, ErrandKind.FIT, {"fitting": fitting})
        connection.execute(
            update(fittings).where(fittings.c.id == fitting).values(errand_id=errand)
        )
        return fitting


def delete_earlier_fittings(connection: Connection, exam: Exam, fitting: int) -> None:
    """But for those whose calibration has been in force."""
    had = select(activations.c.version).where(activations.c.exam_id == exam.id)
    used = exists().where(proposals.c.fitting_id == fittings.c.id, proposals.c.version.in_(had))
    earlier = (fittings.c.exam_id == exam.id) & (fittings.c.id < fitting)
    connection.execute(delete(fittings).where(earlier, ~used))


def note_progress(
    connection: Connection, fitting: int, stage: FittingStage, done: int = 0, total: int = 0
) -> None:
    """It raises once the fitting is unwanted: after an erasure, or if another worker ended it."""
    row = _under_way(fitting).values(stage=stage.value, done=done, total=total)
    if not connection.execute(row).rowcount:
        raise NotFoundError("The fitting has been cancelled.")


def note_failure(database: Database, fitting: int, problem: str) -> None:
    with database.transaction() as connection:
        row = _under_way(fitting).values(stage=FittingStage.FAILED.value, problem=problem)
        connection.execute(row)


def _under_way(fitting: int) -> Update:
    return update(fittings).where(fittings.c.id == fitting, fittings.c.stage.not_in(_ENDED))
