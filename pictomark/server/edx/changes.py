"""Grades that changed after Open edX had taken them, which only a person can change there."""

import json
from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import select, update

from pictomark.db.database import Database
from pictomark.db.delivery_tables import deliveries
from pictomark.db.dialects import AnySelect, among
from pictomark.db.tables import prompts, responses
from pictomark.errors import NotFoundError, name_a_few
from pictomark.exams.delivery.destinations import Destination
from pictomark.exams.delivery.outbox import UNSENT, DeliveryStage
from pictomark.server.edx.grading import CURRENT, RECORDED


class ChangedGrade(NamedTuple):
    response_id: str
    candidate_id: str
    prompt_id: str
    share_in_edx: float
    share_now: float


def changes_due(database: Database, destination: Destination) -> list[ChangedGrade]:
    with database.reading() as connection:
        rows = connection.execute(_held(destination)).all()
    return [
        ChangedGrade(row.name, row.candidate, row.prompt, note[RECORDED], note[CURRENT])
        for row in rows
        if (note := json.loads(row.note))
    ]


def record_changes_made(
    database: Database, destination: Destination, response_ids: Collection[str]
) -> None:
    """Any later change is then measured from the grade that the person entered."""
    with database.transaction() as connection:
        named = _held(destination).where(among(connection, responses.c.name, response_ids))
        rows = connection.execute(named.with_for_update(of=deliveries)).all()
        if unknown := set(response_ids) - {row.name for row in rows}:
            raise NotFoundError(f"No change is due for {name_a_few(unknown)}, so none was noted.")
        for row in rows:
            note = json.loads(row.note)
            made = update(deliveries).where(deliveries.c.id == row.id)
            made = made.values(note=json.dumps(note | {RECORDED: note[CURRENT]}))
            connection.execute(made.values(stage=DeliveryStage.DELIVERED, error=None))


def _held(destination: Destination) -> AnySelect:
    """One that is held without an error only waits for its result."""
    held = UNSENT & (deliveries.c.stage == DeliveryStage.HELD) & deliveries.c.error.is_not(None)
    return (
        select(*deliveries.c["id", "note"], *responses.c["name", "candidate"])
        .add_columns(prompts.c.name.label("prompt"))
        .select_from(deliveries.join(responses).join(prompts))
        .where(held, deliveries.c.destination_id == destination.id)
        .order_by(deliveries.c.id)
    )
