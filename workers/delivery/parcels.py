"""Taking outcomes from the outbox under a lease, and recording what became of them."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, bindparam, func, select, update

from calibration.calibration import Calibration
from workers.delivery.destinations import Destination, destinations_where
from workers.delivery.outbox import UNSENT, Stage
from workers.entries import Outcome
from workers.library import Library
from workers.outcomes import current_outcomes, outcome
from workers.store.database import Database
from workers.store.delivery_tables import deliveries, destinations
from workers.store.dialects import among, clock
from workers.store.tables import exams, overrides, responses, results

LEASE_SECONDS = 120
# After each failed attempt. They add up to more than a weekend.
RETRY_SECONDS = (5, 30, 120, 600, 1_800, 7_200, 18_000, 36_000, 86_400, 86_400)


class Parcel(NamedTuple):
    """A response's outcome as it stands now."""

    id: int
    sequence: int
    attempts: int
    event: str
    changed_at: float
    route: Mapping[str, Any]
    note: Mapping[str, Any]  # As the sender last left it.
    exam: str
    submitted_at: float
    outcome: Outcome
    calibration: Calibration  # Whose scale the mark is on.
    grounds: str  # Of the model's result.

    @property
    def scale(self) -> tuple[int | float, int | float]:
        """The worst mark and the best."""
        return self.calibration.scale

    @property
    def share_of_marks(self) -> float | None:
        """From 0 to 1, whichever way the scale runs."""
        (worst, best), mark = self.scale, self.outcome.record["mark"]
        return None if mark is None else float(min(max((mark - worst) / (best - worst), 0), 1))


class Report(NamedTuple):
    """A sender's answer. A PENDING one is tried again, and a FAILED one isn't."""

    stage: Stage
    error: str | None = None  # It is shown and logged, so it mustn't quote what a platform sent.
    note: Mapping[str, Any] | None = None


DELIVERED = Report(Stage.DELIVERED)


def destinations_with_work(database: Database) -> list[Destination]:
    with database.reading() as connection:
        due = _due(clock(connection)) & (deliveries.c.destination_id == destinations.c.id)
    return destinations_where(database, select(deliveries.c.id).where(due).exists())


def claim_parcels(library: Library, destination: Destination, most: int) -> list[Parcel] | None:
    """None once nothing is due. Those that have no result yet are held until they do."""
    with library.database.transaction() as connection:
        now = clock(connection)
        oldest = select(deliveries).where(_due(now), deliveries.c.destination_id == destination.id)
        oldest = oldest.order_by(deliveries.c.due_at).limit(most).with_for_update(skip_locked=True)
        if not (taken := {row.response_id: row for row in connection.execute(oldest)}):
            return None
        scale = func.coalesce(overrides.c.calibration, results.c.calibration).label("scale")
        current = current_outcomes().add_columns(exams.c.name, responses.c.submitted_at, scale)
        current = current.add_columns(results.c.grounds)
        current = current.join(exams, exams.c.id == responses.c.exam_id)
        rows = connection.execute(current.where(among(connection, responses.c.id, taken))).all()
        for scored, changes in (
            (True, {"leased_until": now + LEASE_SECONDS}),
            (False, {"stage": Stage.HELD}),
        ):
            if ids := [taken[row.id].id for row in rows if bool(row.record) is scored]:
                connection.execute(
                    update(deliveries)
                    .where(among(connection, deliveries.c.id, ids))
                    .values(changes)
                )
    return [
        Parcel(
            sent.id,
            sent.sequence,
            sent.attempts,
            sent.event,
            sent.changed_at,
            json.loads(sent.route or "{}"),
            json.loads(sent.note or "{}"),
            row.name,
            row.submitted_at,
            outcome(row),
            library.calibration(row.scale),
            row.grounds,
        )
        for row in rows
        if row.record and (sent := taken[row.id])
    ]


def record_reports(database: Database, reports: Sequence[tuple[Parcel, Report]]) -> None:
    # Waiting for one row while holding others could deadlock, so a busy one is waited for alone.
    for busy in _record(database, reports, skip_locked=True):
        _record(database, [busy], skip_locked=False)


def _record(
    database: Database, reports: Sequence[tuple[Parcel, Report]], *, skip_locked: bool
) -> list[tuple[Parcel, Report]]:
    """Returns those whose rows were skipped, or are gone."""
    with database.transaction() as connection:
        now = clock(connection)
        ours = select(deliveries).where(
            among(connection, deliveries.c.id, [p.id for p, _ in reports])
        )
        ours = ours.with_for_update(skip_locked=skip_locked)
        stored = {row.id: row for row in connection.execute(ours)}
        changes = []
        for parcel, report in reports:
            if row := stored.get(parcel.id):
                kept = {
                    name: getattr(row, name) for name in ("stage", "attempts", "due_at", "error")
                }
                news = _after(parcel, report, now) if row.sequence == parcel.sequence else kept
                note = row.note if report.note is None else json.dumps(report.note)
                changes.append(news | {"row": row.id, "note": note, "leased_until": 0})
        if changes:
            connection.execute(
                update(deliveries).where(deliveries.c.id == bindparam("row")), changes
            )
    return [(parcel, report) for parcel, report in reports if parcel.id not in stored]


def _after(parcel: Parcel, report: Report, now: float) -> dict[str, Any]:
    stage, wait = report.stage, 0
    if stage is Stage.PENDING and parcel.attempts < len(RETRY_SECONDS):
        wait = RETRY_SECONDS[parcel.attempts]
    elif stage is Stage.PENDING:
        stage = Stage.FAILED
    attempts = parcel.attempts + 1
    return {"stage": stage.value, "attempts": attempts, "due_at": now + wait, "error": report.error}


def _due(now: float) -> ColumnElement[bool]:
    pending = UNSENT & (deliveries.c.stage == Stage.PENDING)
    return pending & (deliveries.c.due_at <= now) & (deliveries.c.leased_until < now)
