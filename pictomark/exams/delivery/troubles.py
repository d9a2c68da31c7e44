"""A destination's deliveries whose last attempt went wrong, grouped by their cause."""

from typing import NamedTuple

from sqlalchemy import func, select

from pictomark.db.database import Database
from pictomark.db.delivery_tables import deliveries
from pictomark.db.dialects import AnyRow
from pictomark.db.tables import exams, responses
from pictomark.exams.delivery.outbox import UNSENT

CAUSES_LISTED, EXAMPLES_LISTED = 20, 10


class Cause(NamedTuple):
    stage: str
    error: str
    total: int
    examples: list[AnyRow]  # Responses, each with its exam's name.


def causes_at(database: Database, destination_id: int) -> list[Cause]:
    """The commonest first."""
    its_own = UNSENT & (deliveries.c.destination_id == destination_id)
    cause = deliveries.c.stage, deliveries.c.error
    counted = select(*cause, func.count()).where(its_own, deliveries.c.error.is_not(None))
    counted = counted.group_by(*cause).order_by(func.count().desc(), *cause).limit(CAUSES_LISTED)
    which = select(*responses.c["id", "name", "candidate", "exam_id"], exams.c.name.label("exam"))
    which = which.select_from(deliveries.join(responses).join(exams)).where(its_own)
    which = which.order_by(deliveries.c.id).limit(EXAMPLES_LISTED)
    causes = []
    with database.reading() as connection:
        for stage, error, total in connection.execute(counted).all():
            alike = which.where(deliveries.c.stage == stage, deliveries.c.error == error)
            causes.append(Cause(stage, error, total, list(connection.execute(alike))))
    return causes
