"""Reading stored calibrations inside a transaction, and storing one that isn't in force."""

from collections.abc import Callable
from functools import cache

from sqlalchemy import Connection, exists, insert, select

from pictomark.calibration.calibration import Calibration
from pictomark.db.dialects import clock
from pictomark.db.tables import activations, calibrations
from pictomark.exams.artifacts import store_calibration

Calibrations = Callable[[str], Calibration]  # By version.
RESCALED = "rescaled"  # An activation of this kind only says that the exam has used the version.


def calibrations_in(connection: Connection) -> Calibrations:
    """Unlike the artifact store, it sees what this transaction has stored."""

    @cache
    def stored(version: str) -> Calibration:
        content = select(calibrations.c.content).where(calibrations.c.version == version)
        return Calibration.parse(connection.execute(content).scalar_one(), "A stored calibration")

    return stored


def store_for_exam(connection: Connection, exam_id: int, calibration: Calibration) -> str:
    """Its model is already stored. It is noted as the exam's, so that it is erased with it."""
    version = calibration.version
    its = exists().where(activations.c.exam_id == exam_id, activations.c.version == version)
    if not connection.scalar(select(its)):
        store_calibration(connection, calibration)
        used = {"exam_id": exam_id, "kind": RESCALED, "version": version, "author": ""}
        connection.execute(
            insert(activations).values(**used, undoes=False, made_at=clock(connection))
        )
    return version
