"""Erasing what an exam's earlier calibrations hold of responses: their vectors and hashed words.

A calibration doesn't say whose responses it learnt from, and it can't work without them. So it is
erased only as a whole, and only once another has replaced it.
"""

from sqlalchemy import Connection, select, update

from pictomark.calibration.calibration import Calibration
from pictomark.db.tables import activations, calibrations
from pictomark.exams.artifacts import ERASED
from pictomark.exams.cohort.calibrations import is_self_learnt
from pictomark.exams.erasure import empty_the_journal
from pictomark.exams.exam import Exam, LockMode, live_calibration
from pictomark.exams.stats.overview import calibrations_counting
from pictomark.exams.stored_calibrations import calibrations_in

TRACES_STAY = (
    "A calibration of {exam} may still hold vectors and hashed words from the erased text, if it "
    "was fitted on that. To remove those, calibrate again, publish the run, and then run "
    "`pictomark erase --exam NAME --old-calibrations`."
)


def has_traces(exam: Exam) -> bool:
    with exam.database.reading() as connection:
        return bool(_with_traces(connection, exam.id))


def erase_old_calibrations(exam: Exam) -> tuple[list[str], list[str]]:
    """The versions that are erased, and those that this exam or another still needs."""
    with exam.lock(LockMode.ALONE) as connection:
        found = _with_traces(connection, exam.id)
        shared = select(activations.c.version).where(
            activations.c.exam_id != exam.id, activations.c.version.in_(found)
        )
        needed = {exam.calibration(connection), live_calibration(connection, exam.id)}
        needed |= {*calibrations_counting(connection, exam.id), *connection.scalars(shared)}
        erased = sorted(found.keys() - needed)
        for version in erased:
            content = _emptied(found[version]).model_dump_json(exclude_none=True)
            its_own = update(calibrations).filter_by(version=version)
            connection.execute(its_own.values(content=content))
    empty_the_journal(exam.database)
    return erased, sorted(found.keys() & needed)


def _with_traces(connection: Connection, exam_id: int) -> dict[str, Calibration]:
    """By version. Every erasure already empties those that the exam has learnt by itself."""
    had = select(activations.c.version).filter_by(exam_id=exam_id)
    versions = select(calibrations.c.version).where(calibrations.c.version.in_(had))
    stored = calibrations_in(connection)
    return {
        version: its
        for version in connection.scalars(versions).all()
        if ((its := stored(version)).exam or its.cohort) and not is_self_learnt(its, exam_id)
    }


def _emptied(calibration: Calibration) -> Calibration:
    """Its scale stays, because examiners' marks refer to it."""
    gone = {"exam": None, "marker": None, "cohort": None, "fitted_on": ERASED}
    return calibration.rescaled(calibration.scale_in_force).model_copy(update=gone)
