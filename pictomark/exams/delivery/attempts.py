"""Taking outcomes from the outbox under a lease, and recording what became of them."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, exists, func, select, update

from pictomark.calibration.calibration import Calibration
from pictomark.db.database import Database
from pictomark.db.delivery_tables import deliveries, destinations
from pictomark.db.dialects import among, clock
from pictomark.db.tables import exams, overrides, responses, results
from pictomark.entries import Outcome
from pictomark.exams.artifacts import ArtifactStore
from pictomark.exams.delivery.destinations import Destination, destinations_where
from pictomark.exams.delivery.outbox import UNSENT, DeliveryStage
from pictomark.exams.outcomes import current_outcomes, outcome
from pictomark.scoring.deciding import RawScores

LEASE_SECONDS = 120
# After each failed attempt. They add up to more than a weekend.
RETRY_SECONDS = (5, 30, 120, 600, 1_800, 7_200, 18_000, 36_000, 86_400, 86_400)


class Delivery(NamedTuple):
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
    raw_scores: RawScores  # Of the model's result.
    replaces_another: bool  # An earlier response of the candidate's went by the same route.

    @property
    def scale(self) -> tuple[int | float, int | float]:
        """The worst mark and the best."""
        return self.calibration.scale

    @property
    def share_of_marks(self) -> float | None:
        """From 0 to 1, whichever way the scale runs."""
        scale, mark = self.calibration.scale_in_force, self.outcome.result.mark
        return None if mark is None else float(min(max(scale.share(mark), 0), 1))


class Attempt(NamedTuple):
    """A sender's answer. A PENDING one is tried again, and a FAILED one isn't."""

    stage: DeliveryStage
    error: str | None = None  # It is logged, so it mustn't quote what a platform sent.
    note: Mapping[str, Any] | None = None
    reason: str = ""  # The platform's own words. They are shown after the error, and never logged.


DELIVERED = Attempt(DeliveryStage.DELIVERED)
Tried = tuple[Delivery, Attempt | None]  # None if it was left for a later claim.


def destinations_with_work(database: Database) -> list[Destination]:
    with database.reading() as connection:
        due = _due(clock(connection)) & (deliveries.c.destination_id == destinations.c.id)
    return destinations_where(database, select(deliveries.c.id).where(due).exists())


def claim_deliveries(
    artifacts: ArtifactStore, destination: Destination, most: int
) -> list[Delivery] | None:
    """None once nothing is due. Those that have no result yet are held until they do.

    A route leads to one mark. Of a candidate's responses that share one, only the latest is sent.
    """
    with artifacts.database.transaction() as connection:
        now = clock(connection)
        oldest = select(deliveries).where(_due(now), deliveries.c.destination_id == destination.id)
        oldest = oldest.order_by(deliveries.c.due_at).limit(most).with_for_update(skip_locked=True)
        if not (taken := {row.response_id: row for row in connection.execute(oldest)}):
            return None
        scale = func.coalesce(overrides.c.calibration, results.c.calibration).label("scale")
        current = current_outcomes().add_columns(exams.c.name, responses.c.submitted_at, scale)
        current = current.add_columns(results.c.raw_scores)
        current = current.join(exams, exams.c.id == responses.c.exam_id)
        rows = connection.execute(current.where(among(connection, responses.c.id, taken))).all()
        replaced, replacing = _rivals(connection, [row.id for row in taken.values() if row.route])
        scored = {row.id for row in rows if row.record} - replaced
        for which, changes in (
            (scored, {"leased_until": now + LEASE_SECONDS}),
            (replaced, {"stage": DeliveryStage.DELIVERED, "error": None}),
            (taken.keys() - scored - replaced, {"stage": DeliveryStage.HELD}),
        ):
            if ids := [taken[id_].id for id_ in which]:
                connection.execute(
                    update(deliveries)
                    .where(among(connection, deliveries.c.id, ids))
                    .values(changes)
                )
    return [
        Delivery(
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
            artifacts.calibration(row.scale),
            RawScores.from_json(row.raw_scores),
            row.id in replacing,
        )
        for row in rows
        if row.id in scored and (sent := taken[row.id])
    ]


def _rivals(connection: Connection, ids: Sequence[int]) -> tuple[set[int], set[int]]:
    """Of these deliveries' responses: those whose route a later one has, and an earlier one."""
    if not ids:
        return set(), set()
    other, its_delivery = responses.alias(), deliveries.alias()
    pairs = select(responses.c.id, other.c.id).select_from(
        deliveries.join(responses)
        .join(other, other.c.candidate == responses.c.candidate)
        .join(its_delivery, its_delivery.c.response_id == other.c.id)
    )
    alike = (its_delivery.c[name] == deliveries.c[name] for name in ("destination_id", "route"))
    found = connection.execute(pairs.where(among(connection, deliveries.c.id, ids), *alike)).all()
    return (
        {ours for ours, theirs in found if theirs > ours},
        {ours for ours, theirs in found if theirs < ours},
    )


def is_still_wanted(database: Database, delivery: Delivery) -> bool:
    """Not once its response has been erased, or its destination removed."""
    with database.reading() as connection:
        return bool(connection.scalar(select(exists().where(deliveries.c.id == delivery.id))))


def record_reports(database: Database, reports: Sequence[Tried]) -> None:
    # Waiting for one row while holding others could deadlock, so a busy one is waited for alone.
    for busy in _record(database, reports, skip_locked=True):
        _record(database, [busy], skip_locked=False)


def _record(database: Database, reports: Sequence[Tried], *, skip_locked: bool) -> list[Tried]:
    """Returns those whose rows were skipped, or are gone."""
    with database.transaction() as connection:
        now = clock(connection)
        ours = select(deliveries).where(
            among(connection, deliveries.c.id, [p.id for p, _ in reports])
        )
        ours = ours.with_for_update(skip_locked=skip_locked)
        stored = {row.id: row for row in connection.execute(ours)}
        changes = []
        for delivery, report in reports:
            if row := stored.get(delivery.id):
                kept = {
                    name: getattr(row, name) for name in ("stage", "attempts", "due_at", "error")
                }
                unchanged = row.sequence == delivery.sequence
                news = _after(delivery, report, now) if report and unchanged else kept
                note = json.dumps(report.note) if report and report.note else row.note
                changes.append(news | {"row": row.id, "note": note, "leased_until": 0})
        if changes:
            connection.execute(
                update(deliveries).where(deliveries.c.id == bindparam("row")), changes
            )
    return [(delivery, report) for delivery, report in reports if delivery.id not in stored]


def _after(delivery: Delivery, report: Attempt, now: float) -> dict[str, Any]:
    stage, wait = report.stage, 0
    if stage is DeliveryStage.PENDING and delivery.attempts < len(RETRY_SECONDS):
        wait = RETRY_SECONDS[delivery.attempts]
    elif stage is DeliveryStage.PENDING:
        stage = DeliveryStage.FAILED
    attempts = delivery.attempts + 1
    error = f"{report.error}: {report.reason}" if report.reason else report.error
    return {"stage": stage.value, "attempts": attempts, "due_at": now + wait, "error": error}


def _due(now: float) -> ColumnElement[bool]:
    pending = UNSENT & (deliveries.c.stage == DeliveryStage.PENDING)
    return pending & (deliveries.c.due_at <= now) & (deliveries.c.leased_until < now)
