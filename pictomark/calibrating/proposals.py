"""A fitting's calibrations, one for each false-flag rate, ready to be compared and put in force."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from pydantic import BaseModel
from sqlalchemy import ColumnElement, insert, select

from pictomark.calibrating.fittings import FittingStage, delete_earlier_fittings, note_progress
from pictomark.calibration.calibration import Calibration
from pictomark.db.dialects import insert_many
from pictomark.db.review_tables import changes, fittings, proposals
from pictomark.errors import ConflictError, NotFoundError
from pictomark.exams.activation import activate
from pictomark.exams.artifacts import ArtifactStore
from pictomark.exams.exam import Exam, LockMode
from pictomark.exams.rescoring.changes import Change
from pictomark.exams.rescoring.reports import Report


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
    with exam.lock(LockMode.SHARED) as connection:
        note_progress(connection, fitting, FittingStage.READY)
        delete_earlier_fittings(connection, exam, fitting)
        for calibration, forecast, report, changed in drafts:
            new = insert(proposals).values(
                fitting_id=fitting,
                version=calibration.version,
                forecast=json.dumps(forecast.model_dump()),
                calibration=calibration.model_dump_json(exclude_none=True),
                report=report.encode(errors="replace"),
            )
            id_ = connection.execute(new.returning(proposals.c.id)).scalar_one()
            names = "proposal_id", "response_id", "was", "becomes"
            insert_many(connection, changes, names, ((id_, *each) for each in changed))


def proposals_of(exam: Exam, fitting: int) -> list[Proposal]:
    """The strictest first."""
    columns = proposals.c[Proposal._fields]
    return [
        Proposal(id_, version, Forecast.model_validate(json.loads(forecast)))
        for id_, version, forecast in _rows(exam, proposals.c.fitting_id == fitting, *columns)
    ]


def proposal_in_force(exam: Exam) -> int | None:
    rows = _rows(exam, proposals.c.version == exam.current_calibration(), proposals.c.id)
    return rows[-1].id if rows else None


def report_of(exam: Exam, proposal: int) -> bytes:
    return bytes(_part(exam, proposal, proposals.c.report))


def activate_proposal(artifacts: ArtifactStore, exam: Exam, proposal: int, author: str) -> None:
    content = _part(exam, proposal, proposals.c.calibration)
    calibration = Calibration.parse(content, "The fitted calibration")
    if calibration.model != artifacts.calibration(exam.current_calibration()).model:
        raise ConflictError("The exam has had another model since this was fitted. Fit it again.")
    activate(exam, author, artifacts.store(calibration), {})


def _part(exam: Exam, proposal: int, column: ColumnElement[Any]) -> Any:
    if rows := _rows(exam, proposals.c.id == proposal, column):
        return rows[0][0]
    raise NotFoundError("That calibration has been replaced by a later one, or erased.")


def _rows(exam: Exam, which: ColumnElement[bool], *columns: Any) -> list[Any]:
    query = select(*columns).select_from(proposals.join(fittings)).order_by(proposals.c.id)
    with exam.database.reading() as connection:
        return list(connection.execute(query.where(fittings.c.exam_id == exam.id, which)))
