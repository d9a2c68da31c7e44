"""A fitting's calibrations, one for each false-flag rate, ready to be compared and put in force."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from pydantic import BaseModel
from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, true, update

from pictomark.calibrating.fittings import FittingStage, delete_earlier_fittings, note_progress
from pictomark.calibration.calibration import Calibration
from pictomark.db.dialects import insert_many
from pictomark.db.review_tables import changes, errands, fittings, proposals
from pictomark.db.tables import activations, runs
from pictomark.errors import ConflictError, NotFoundError
from pictomark.exams.activation import ActivationKind, activate
from pictomark.exams.artifacts import ArtifactStore
from pictomark.exams.errands import ErrandKind, add_errand
from pictomark.exams.exam import Exam, LockMode
from pictomark.exams.rescoring.changes import Change
from pictomark.exams.rescoring.reports import Report
from pictomark.exams.scales import alike_but_for_scale, on_exams_scale


class Estimate(NamedTuple):
    cases: int
    out_of: int
    low: float  # The 95% interval of their share.
    high: float


class Forecast(BaseModel):
    rate: float
    labels: int
    estimates: dict[str, Estimate]  # By the names of the assessment's Rates.
    cautions: list[str]
    effect: Report  # On the exam's stored results.
    basis: str = ""  # How the exam stood then. See `basis_of`.


class Draft(NamedTuple):
    calibration: Calibration
    forecast: Forecast
    report: str
    changes: Sequence[Change]


class Proposal(NamedTuple):
    id: int
    version: str
    forecast: Forecast


def store_proposals(exam: Exam, fitting: int, drafts: Sequence[Draft]) -> None:
    basis = basis_of(exam)
    with exam.lock(LockMode.SHARED) as connection:
        note_progress(connection, fitting, FittingStage.READY)
        started = select(fittings.c.started_at).where(fittings.c.id == fitting)
        if _last_change(connection, exam) > connection.execute(started).scalar_one():
            basis = ""
        delete_earlier_fittings(connection, exam, fitting)
        for calibration, forecast, report, changed in drafts:
            new = insert(proposals).values(
                fitting_id=fitting,
                version=calibration.version,
                forecast=json.dumps(forecast.model_dump() | {"basis": basis}),
                calibration=calibration.model_dump_json(exclude_none=True),
                report=report.encode(errors="replace"),
            )
            id_ = connection.execute(new.returning(proposals.c.id)).scalar_one()
            _store_changes(connection, id_, changed)


def basis_of(exam: Exam) -> str:
    """It changes when a run is published or rolled back, or a prompt or the scale is changed."""
    with exam.database.reading() as connection:
        return repr(_last_change(connection, exam))


def ask_to_compare(exam: Exam, fitting: int) -> bool:
    """Whether a worker has now been asked to bring the forecasts up to date."""
    asked = select(errands.c.id).filter_by(exam_id=exam.id, kind=ErrandKind.COMPARE.value)
    with exam.lock(LockMode.ADDING) as connection:
        if connection.scalar(asked.where(errands.c.output.is_(None)).limit(1)):
            return False
        add_errand(connection, exam, ErrandKind.COMPARE, {"fitting": fitting})
    return True


def calibrations_offered(
    artifacts: ArtifactStore, exam: Exam, fitting: int
) -> dict[int, Calibration]:
    """By proposal, each as activating it would put it in force."""
    rows = _rows(exam, proposals.c.fitting_id == fitting, proposals.c.id, proposals.c.calibration)
    in_force = artifacts.calibration(exam.current_calibration())
    return {id_: on_exams_scale(_parsed(content), in_force) for id_, content in rows}


def store_effects(
    exam: Exam, basis: str, effects: Mapping[int, tuple[Report, Sequence[Change]]]
) -> None:
    """By proposal. An erasure or a later fitting may have taken them meanwhile."""
    with exam.lock(LockMode.ADDING) as connection:
        stored = select(proposals.c.id, proposals.c.forecast).where(proposals.c.id.in_(effects))
        for id_, forecast in connection.execute(stored.with_for_update()).all():
            report, changed = effects[id_]
            new = json.loads(forecast) | {"effect": report.model_dump(), "basis": basis}
            its_own = update(proposals).where(proposals.c.id == id_)
            connection.execute(its_own.values(forecast=json.dumps(new)))
            connection.execute(delete(changes).where(changes.c.proposal_id == id_))
            _store_changes(connection, id_, changed)


def proposals_of(exam: Exam, fitting: int) -> list[Proposal]:
    """The strictest first."""
    columns = proposals.c[Proposal._fields]
    return [
        Proposal(id_, version, Forecast.model_validate(json.loads(forecast)))
        for id_, version, forecast in _rows(exam, proposals.c.fitting_id == fitting, *columns)
    ]


def proposal_in_force(exam: Exam, in_force: Calibration) -> int | None:
    """The exam may have it on another scale than it was fitted on."""
    if rows := _rows(exam, proposals.c.version == in_force.version, proposals.c.id):
        return int(rows[-1].id)
    if not (in_force.exam and in_force.mark_scale):
        return None
    for id_, forecast in reversed(_rows(exam, true(), proposals.c.id, proposals.c.forecast)):
        if json.loads(forecast)["rate"] == in_force.risk.false_flags and alike_but_for_scale(
            _parsed(_part(exam, id_, proposals.c.calibration)), in_force
        ):
            return int(id_)
    return None


def report_of(exam: Exam, proposal: int) -> bytes:
    return bytes(_part(exam, proposal, proposals.c.report))


def activate_proposal(artifacts: ArtifactStore, exam: Exam, proposal: int, author: str) -> None:
    calibration = _parsed(_part(exam, proposal, proposals.c.calibration))
    if calibration.model != artifacts.calibration(exam.current_calibration()).model:
        raise ConflictError(
            "The exam's model has changed since this calibration was fitted. Fit it again."
        )
    activate(exam, author, artifacts.store(calibration), {})


def _parsed(content: str) -> Calibration:
    return Calibration.parse(content, "The fitted calibration")


def _store_changes(connection: Connection, proposal: int, changed: Sequence[Change]) -> None:
    names = "proposal_id", "response_id", "was", "becomes"
    insert_many(connection, changes, names, ((proposal, *each) for each in changed))


def _last_change(connection: Connection, exam: Exam) -> float:
    published = (runs.c.exam_id == exam.id) & runs.c.published_at.is_not(None)
    of_runs = select(func.max(func.coalesce(runs.c.undone_at, runs.c.published_at))).where(
        published
    )
    of_rest = select(func.max(activations.c.made_at)).where(
        activations.c.exam_id == exam.id, activations.c.kind != ActivationKind.CALIBRATION.value
    )
    return float(max(connection.scalar(of_runs) or 0, connection.scalar(of_rest) or 0))


def _part(exam: Exam, proposal: int, column: ColumnElement[Any]) -> Any:
    if rows := _rows(exam, proposals.c.id == proposal, column):
        return rows[0][0]
    raise NotFoundError("That calibration has been replaced by a later one, or erased.")


def _rows(exam: Exam, which: ColumnElement[bool], *columns: Any) -> list[Any]:
    query = select(*columns).select_from(proposals.join(fittings)).order_by(proposals.c.id)
    with exam.database.reading() as connection:
        return list(connection.execute(query.where(fittings.c.exam_id == exam.id, which)))
