"""Starting a run on an exam's stale results, and ending it once they are all scored again."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Self

from sqlalchemy import ColumnElement, Connection, exists, func, insert, select, update

from pictomark.db.database import Database
from pictomark.db.dialects import AnyRow, AnySelect, clock
from pictomark.db.tables import (
    activations,
    current_results,
    exams,
    jobs,
    prompts,
    responses,
    results,
    runs,
)
from pictomark.entries import Outcome
from pictomark.errors import NotFoundError
from pictomark.exams.cohort.findings import FINDING_IN_FORCE, responses_searched
from pictomark.exams.delivery.outbox import Event, announce
from pictomark.exams.exam import Exam, LockMode, live_calibration, lock_exam
from pictomark.exams.outcomes import (
    CURRENT_RESULT,
    iso_time,
)
from pictomark.exams.queueing import enqueue
from pictomark.exams.rescoring.effects import changed_outcomes, record_effect
from pictomark.exams.rescoring.reports import Report
from pictomark.exams.rescoring.states import OPEN, UNDONE, RunState
from pictomark.exams.scales import score_live_on, stage_conversions
from pictomark.exams.shown_prompts import JUDGED_PICTURE, JUDGED_SETTINGS
from pictomark.exams.stats.counting import recounting
from pictomark.exams.stored_calibrations import calibrations_in
from pictomark.exams.verdict_marks import follow_results
from pictomark.logs import event_log

log = event_log("rescoring")


class Run(NamedTuple):
    exam: Exam
    row: AnyRow

    @classmethod
    def numbered(cls, database: Database, organisation: str, number: int) -> Self:
        if found := cls.where(database, runs.c.id == number, exams.c.organisation == organisation):
            return found[0]
        raise NotFoundError(
            f"There is no run {number}. `pictomark runs list` shows those there are."
        )

    @classmethod
    def of(cls, exam: Exam) -> list[Self]:
        return cls.where(exam.database, runs.c.exam_id == exam.id)

    @classmethod
    def within(cls, database: Database, organisation: str) -> list[Self]:
        return cls.where(database, exams.c.organisation == organisation)

    @classmethod
    def where(cls, database: Database, *conditions: Any) -> list[Self]:
        """The newest first."""
        query = select(runs, exams.c.organisation, exams.c.name).join(exams).where(*conditions)
        with database.reading() as connection:
            rows = connection.execute(query.order_by(runs.c.id.desc())).all()
        return [cls(Exam(database, row.exam_id, row.organisation, row.name), row) for row in rows]

    @property
    def report(self) -> Report | None:
        return Report.model_validate_json(self.row.report) if self.row.report else None

    def to_dict(self) -> dict[str, Any]:
        row, report = self.row._asdict(), self.report
        plain = ("state", "night", "calibration", "max_changed", "approved_by", "undone_by")
        times = ("started_at", "published_at", "undone_at")
        return {
            "run": row["id"],
            "exam": self.exam.name,
            **{name: row[name] for name in plain},
            **{name: row[name] and iso_time(row[name]) for name in times},
            "report": report and report.model_dump(),
        }

    def changes(self) -> Iterator[Outcome]:
        return changed_outcomes(self.exam, self.row)


def stale(exam_id: int, calibration: str, *columns: Any) -> AnySelect:
    """The results made with another calibration (which names the model), picture or settings."""
    joined = responses.join(prompts).join(current_results).join(results, CURRENT_RESULT.onclause)
    differs = (results.c.calibration != calibration) | (results.c.picture != JUDGED_PICTURE)
    differs |= results.c.settings != JUDGED_SETTINGS
    differs |= results.c.copies != FINDING_IN_FORCE
    return select(*columns).select_from(joined).where(responses.c.exam_id == exam_id, differs)


def start_run(exam: Exam, max_changed: float, night: str | None = None) -> Run | None:
    """The exam's open run, or a new one if anything is stale."""
    not_set_aside = ~exists().where(jobs.c.response_id == responses.c.id)
    with exam.database.reading() as connection:
        # Most exams have nothing stale, and looking needn't hold up their writers.
        last = _last_run(connection, exam.id)
        anything = stale(exam.id, exam.calibration(connection), responses.c.id).where(not_set_aside)
        if not (last and last.state in OPEN) and not connection.scalar(anything.limit(1)):
            return None
    with exam.lock(LockMode.ALONE) as connection:
        last, calibration = _last_run(connection, exam.id), exam.calibration(connection)
        latest = select(func.max(activations.c.id)).where(activations.c.exam_id == exam.id)
        activation, now = connection.scalar(latest), clock(connection)
        if last and last.state in OPEN:
            number = last.id
        elif night and _rests(connection, exam.id, night, last, activation):
            return None
        else:
            row = {"exam_id": exam.id, "night": night, "state": RunState.SCORING, "started_at": now}
            row |= {"calibration": calibration, "last_activation": activation}
            new = insert(runs).values(**row, max_changed=max_changed).returning(runs.c.id)
            number = connection.execute(new).scalar_one()
            enqueue(connection, stale(exam.id, calibration).where(not_set_aside), number, now)
            log.info("run_started", "Run {run} has started.", run=number, exam=exam.id, night=night)
    return Run.numbered(exam.database, exam.organisation, number)


def conclude_finished_runs(database: Database) -> None:
    left = exists().where(
        jobs.c.exam_id == runs.c.exam_id, jobs.c.lane == runs.c.id, jobs.c.failure.is_(None)
    )
    finished = select(runs).where(runs.c.state == RunState.SCORING, ~left)
    with database.reading() as connection:
        found = connection.execute(finished).all()
    for run in found:
        with database.transaction() as connection:
            lock_exam(connection, run.exam_id, LockMode.ALONE)
            if connection.execute(finished.where(runs.c.id == run.id)).one_or_none():
                _conclude(connection, run)


def bring_up_to_date(connection: Connection, run: AnyRow) -> Report:
    """If the run changes the scale, it takes in every other result. Return its report."""
    stage_conversions(connection, run.exam_id, calibrations_in(connection)(run.calibration), run.id)
    return record_effect(connection, run)


def publish(connection: Connection, run: AnyRow, approved_by: str | None = None) -> None:
    """All at once. A response that has been revised meanwhile keeps its newer result."""
    exam_id, taken = run.exam_id, taken_by(run.id)
    ours = (results.c.run_id == run.id) & (results.c.response_id == current_results.c.response_id)
    current = update(current_results).where(ours, current_results.c.result_id == results.c.replaces)
    with recounting(connection, exam_id, taken):
        connection.execute(current.values(result_id=results.c.id))
    follow_results(connection, exam_id, taken)
    before = live_calibration(connection, exam_id)
    score_live_on(connection, exam_id, before, calibrations_in(connection)(run.calibration))
    announce(connection, exam_id, Event.RESCORED, current_in_run(run.id, results.c.id))
    published = {"state": RunState.PUBLISHED, "published_at": clock(connection)}
    connection.execute(
        update(runs).where(runs.c.id == run.id).values(**published, approved_by=approved_by)
    )


def taken_by(run: int) -> ColumnElement[bool]:
    """Picks out the responses that the run has scored again."""
    its_own = results.alias()
    return responses.c.id.in_(select(its_own.c.response_id).where(its_own.c.run_id == run))


def current_in_run(run: int, result: ColumnElement[int]) -> AnySelect:
    """The responses for which `result` counts: the run's own, or the one that it replaces."""
    its_own = select(current_results.c.response_id).join(
        results, results.c.response_id == current_results.c.response_id
    )
    return its_own.where(results.c.run_id == run, current_results.c.result_id == result)


def _conclude(connection: Connection, run: AnyRow) -> None:
    report = bring_up_to_date(connection, run)
    counts = {"run": run.id, "changed": report.changed, "rescored": report.rescored}
    counts["marks_changed"] = report.marks_changed
    effect = "{changed} of {rescored} decisions and {marks_changed} marks"
    # A run for copies alone takes only the few that were found, though the search read them all.
    searched = responses_searched(connection, run.exam_id, run.id) or report.rescored
    if report.needs_approval(run.max_changed * (searched / max(report.rescored, 1))):
        held = update(runs).where(runs.c.id == run.id)
        connection.execute(held.values(state=RunState.AWAITING_APPROVAL))
        log.warning(
            "run_held", "Run {run} would change " + effect + ", and awaits approval.", **counts
        )
    else:
        publish(connection, run)
        log.info("run_published", "Run {run} changed " + effect + ".", **counts)


def _last_run(connection: Connection, exam_id: int) -> AnyRow | None:
    newest = select(runs).where(runs.c.exam_id == exam_id).order_by(runs.c.id.desc()).limit(1)
    return connection.execute(newest).one_or_none()


def _rests(
    connection: Connection, exam_id: int, night: str, last: AnyRow | None, activation: int | None
) -> bool:
    """The schedule starts one run a night, and never repeats one that a person has undone."""
    if last and last.state in UNDONE and last.last_activation == activation:
        return True
    tonight = exists().where(runs.c.exam_id == exam_id, runs.c.night == night)
    return bool(connection.scalar(select(tonight)))
