"""The calibrations that an exam has learnt by itself, which say so in `fitted_on`.

That note names the exam, so no other exam ever shares one, and an erasure may change it.
"""

from sqlalchemy import Connection, select, update

from pictomark.calibration.calibration import Calibration
from pictomark.db.tables import activations, calibrations, exams
from pictomark.exams.activation import ActivationKind, put_in_force
from pictomark.exams.artifacts import store_calibration
from pictomark.exams.exam import live_calibration
from pictomark.exams.scales import score_live_on
from pictomark.exams.stored_calibrations import calibrations_in

AUTHOR = "Pictomark"


def is_self_learnt(calibration: Calibration, exam_id: int) -> bool:
    return _note(exam_id) in calibration.fitted_on


def as_self_learnt(calibration: Calibration, exam_id: int, activation: int) -> Calibration:
    """The activation's number keeps it apart from an equal one that has been emptied."""
    base = calibration.fitted_on.partition(_note(exam_id))[0]
    return calibration.model_copy(update={"fitted_on": f"{base}{_note(exam_id)}{activation}"})


def without_cohort(calibration: Calibration, exam_id: int) -> Calibration:
    """As it was before the exam learnt, but with any scale that it has been given since."""
    base = calibration.fitted_on.partition(_note(exam_id))[0]
    return calibration.model_copy(update={"cohort": None, "fitted_on": base})


def is_learnt_over(calibration: Calibration, base: Calibration, exam_id: int) -> bool:
    ours = is_self_learnt(calibration, exam_id)
    return ours and without_cohort(calibration, exam_id).version == base.version


def activate_learnt(
    connection: Connection, exam_id: int, calibration: Calibration, undoes: bool = False
) -> None:
    """If a change of scale is waiting, new responses get it on the scale that still counts."""
    live = live_calibration(connection, exam_id)
    store_calibration(connection, calibration)
    kind = ActivationKind.CALIBRATION
    put_in_force(connection, exam_id, kind, None, calibration.version, AUTHOR, undoes)
    score_live_on(connection, exam_id, live, calibrations_in(connection)(live))


def empty_learnt(connection: Connection, exam_id: int) -> None:
    """Their thresholds and scale stay, because stored results and verdicts refer to them."""
    had = select(activations.c.version).filter_by(exam_id=exam_id)
    ours = calibrations.c.version.in_(had) & calibrations.c.content.contains(_note(exam_id))
    for version in connection.scalars(select(calibrations.c.version).where(ours)).all():
        emptied = calibrations_in(connection)(version).model_copy(update={"cohort": None})
        content = emptied.model_dump_json(exclude_none=True)
        connection.execute(update(calibrations).filter_by(version=version).values(content=content))


def replace_if_emptied(connection: Connection, exam_id: int) -> bool:
    """Nothing may be scored with one whose content is no longer what its version says."""
    version = connection.execute(select(exams.c.calibration).filter_by(id=exam_id)).scalar_one()
    in_force = calibrations_in(connection)(version)
    if emptied := is_self_learnt(in_force, exam_id) and not in_force.cohort:
        activate_learnt(connection, exam_id, without_cohort(in_force, exam_id), undoes=True)
    return emptied


def _note(exam_id: int) -> str:
    return f"; the responses to exam {exam_id}, after activation "
