"""Noting that a response's outcome has changed, in the transaction that changes it."""

import json
from collections.abc import Mapping
from enum import StrEnum
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    case,
    func,
    literal,
    literal_column,
    select,
    true,
    update,
)

from pictomark.db.database import Database
from pictomark.db.delivery_tables import deliveries, destinations
from pictomark.db.dialects import AnySelect, clock, upsert
from pictomark.db.tables import exams, responses
from pictomark.exams.delivery.destinations import WEBHOOK

FAILURES_LISTED = 20


class Event(StrEnum):
    SCORED = "result.scored"
    RESCORED = "result.rescored"
    OVERRIDDEN = "result.overridden"


class DeliveryStage(StrEnum):
    PENDING = "pending"
    DELIVERED = "delivered"
    HELD = "held"  # Until the outcome changes: it has no result yet, or waits for an examiner.
    FAILED = "failed"


class Route(NamedTuple):
    """The way back to the platform that a response came from."""

    destination_id: int
    details: Mapping[str, Any]


# Spelt out, because a partial index serves only a query that repeats its condition.
UNSENT: ColumnElement[bool] = deliveries.c.stage != literal_column("'delivered'")


def announce(connection: Connection, exam_id: int, event: Event, changed: AnySelect) -> None:
    """`changed` selects the responses' ids."""
    ours = select(destinations).join(exams, exams.c.organisation == destinations.c.organisation)
    if not (listening := connection.execute(ours.where(exams.c.id == exam_id)).all()):
        return
    fresh = _fresh(connection, event)
    again = update(deliveries).where(deliveries.c.response_id.in_(changed))
    connection.execute(again.values(**fresh, sequence=_next_sequence(fresh)))
    for each in listening:
        if each.kind == WEBHOOK and each.exam_id in (None, exam_id):
            new = _first(connection, changed, fresh | {"destination_id": each.id})
            connection.execute(new.on_conflict_do_nothing())


def set_route(connection: Connection, which: AnySelect, route: Route) -> None:
    """A platform that asks again is answered again, by the route that it gave last."""
    fresh = _fresh(connection, Event.SCORED) | {"route": json.dumps(route.details)}
    new = _first(connection, which, fresh | {"destination_id": route.destination_id})
    again = fresh | {"sequence": _next_sequence(fresh)}
    connection.execute(
        new.on_conflict_do_update(index_elements=["response_id", "destination_id"], set_=again)
    )


def count_unsent(connection: Connection, *conditions: ColumnElement[bool]) -> dict[str, int]:
    counts = select(deliveries.c.stage, func.count()).where(UNSENT, *conditions)
    return {row[0]: row[1] for row in connection.execute(counts.group_by(deliveries.c.stage))}


class Trouble(NamedTuple):
    exam: str
    response_id: str
    stage: str
    attempts: int
    error: str


def unsent_to(database: Database, destination_id: int) -> tuple[dict[str, int], list[Trouble]]:
    """How many are at each stage, and the first few whose last attempt went wrong."""
    its_own = deliveries.c.destination_id == destination_id
    troubled = select(exams.c.name, responses.c.name, *deliveries.c["stage", "attempts", "error"])
    troubled = troubled.select_from(deliveries.join(responses).join(exams))
    troubled = troubled.where(UNSENT, its_own, deliveries.c.error.is_not(None))
    with database.reading() as connection:
        rows = connection.execute(troubled.order_by(deliveries.c.id).limit(FAILURES_LISTED)).all()
        return count_unsent(connection, its_own), list(map(Trouble._make, rows))


def retry_deliveries(database: Database, destination_id: int) -> int:
    """Those that have failed, and those that are waiting for their next attempt."""
    troubled = select(deliveries.c.id).where(
        UNSENT, deliveries.c.destination_id == destination_id, deliveries.c.error.is_not(None)
    )
    with database.transaction() as connection:
        again = update(deliveries).where(
            deliveries.c.id.in_(troubled.with_for_update(skip_locked=True))
        )
        now = {
            "stage": DeliveryStage.PENDING,
            "attempts": 0,
            "due_at": clock(connection),
            "error": None,
        }
        return connection.execute(again.values(now)).rowcount


def _fresh(connection: Connection, event: Event) -> dict[str, Any]:
    now = clock(connection)
    due = {"stage": DeliveryStage.PENDING.value, "attempts": 0, "due_at": now, "error": None}
    return due | {"event": event.value, "changed_at": now}


def _next_sequence(fresh: dict[str, Any]) -> ColumnElement[int]:
    last, now = deliveries.c.sequence, literal(_milliseconds(fresh), deliveries.c.sequence.type)
    return case((last < now, now), else_=last + 1)


def _milliseconds(fresh: dict[str, Any]) -> int:
    """A mere count would start again after an erasure or a restore, and receivers would drop it."""
    return int(1_000 * fresh["changed_at"])


def _first(connection: Connection, which: AnySelect, values: dict[str, Any]) -> Any:
    values = values | {"sequence": _milliseconds(values)}
    typed = [literal(value, deliveries.c[name].type) for name, value in values.items()]
    rows = which.add_columns(*typed).where(true())
    return upsert(connection, deliveries).from_select(["response_id", *values], rows)
