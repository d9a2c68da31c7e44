"""Starting a run on an exam's stale results, and ending it once they are all scored again."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from sqlalchemy import ColumnElement, Connection, exists, func, insert, select, update

from pictomark.db.database import Database
from pictomark.db.dialects import AnyRow, AnySelect, clock
from pictomark.db.review_tables import changes
from pictomark.db.tables import (
    activations,
    current_results,
    exams,
    jobs,
    overrides,
    prompts,
    responses,
    results,
    runs,
)
from pictomark.entries import Outcome
from pictomark.errors import NotFoundError
from pictomark.exams.delivery.outbox import Event, announce
from pictomark.exams.exam import Exam, LockMode, lock_exam
from pictomark.exams.outcomes import (
    CURRENT_RESULT,
    OUTCOME_COLUMNS,
    OVERRIDING,
    iso_time,
    outcome,
    pages,
)
from pictomark.exams.queueing import enqueue
from pictomark.exams.rescoring.reports import Move, Report, report_on
from pictomark.exams.rescoring.states import OPEN, UNDONE, RunState
from pictomark.exams.shown_prompts import JUDGED_PICTURE, JUDGED_SETTINGS
from pictomark.exams.stats.counting import recounting
from pictomark.logs import event_log
from pictomark.scoring.results import Result

log = event_log("rescoring")
_replaced = results.alias("replaced")


@dataclass(frozen=True, kw_only=True)
class ChangedResult(Result):
    decision_before: str
    mark_before: str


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
        """The run's results whose decision or mark differs, each with what it was before."""
        joined = responses.join(results).join(_replaced, _replaced.c.id == results.c.replaces)
        joined = joined.join(current_results).outerjoin(overrides, OVERRIDING)
        query = select(*OUTCOME_COLUMNS, _replaced.c.decision, _replaced.c.mark).select_from(joined)
        query = query.where(
            results.c.run_id == self.row.id,
            results.c.revision == responses.c.revision,
            (results.c.decision != _replaced.c.decision) | _MARK_CHANGES,
        )
        for page in pages(self.exam, query):
            for row in page:
                entry, result = outcome(row)
                mark = "" if row[-1] is None else f"{row[-1]:g}"
                before = {"decision_before": row[-2], "mark_before": mark}
                changed = ChangedResult(**vars(result), **before)
                yield Outcome(entry._replace(columns={**entry.columns, **before}), changed)


_MARK_CHANGES = results.c.mark.is_distinct_from(_replaced.c.mark)


def stale(exam_id: int, calibration: str, *columns: Any) -> AnySelect:
    """The results made with another calibration (which names the model), picture or settings."""
    joined = responses.join(prompts).join(current_results).join(results, CURRENT_RESULT.onclause)
    differs = (results.c.calibration != calibration) | (results.c.picture != JUDGED_PICTURE)
    differs |= results.c.settings != JUDGED_SETTINGS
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


def publish(connection: Connection, exam_id: int, run: int, approved_by: str | None = None) -> None:
    """All at once. A response that has been revised meanwhile keeps its newer result."""
    ours = (results.c.run_id == run) & (results.c.response_id == current_results.c.response_id)
    current = update(current_results).where(ours, current_results.c.result_id == results.c.replaces)
    with recounting(connection, exam_id, taken_by(run)):
        connection.execute(current.values(result_id=results.c.id))
    announce(connection, exam_id, Event.RESCORED, current_in_run(run, results.c.id))
    published = {"state": RunState.PUBLISHED, "published_at": clock(connection)}
    connection.execute(
        update(runs).where(runs.c.id == run).values(**published, approved_by=approved_by)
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
    overridden = current_results.c.override_id.is_not(None)
    kinds = prompts.c.name, _replaced.c.decision, results.c.decision, _MARK_CHANGES, overridden
    joined = results.join(_replaced, _replaced.c.id == results.c.replaces)
    joined = joined.join(responses, responses.c.id == results.c.response_id).join(prompts)
    ours = select().select_from(joined.join(current_results))
    ours = ours.where(results.c.run_id == run.id, current_results.c.result_id == results.c.replaces)
    rows = connection.execute(ours.add_columns(*kinds, func.count()).group_by(*kinds))
    moves = [(Move._make(kind), count) for *kind, count in rows]
    was, becomes = _replaced.c.decision, results.c.decision
    moved = ours.add_columns(results.c.run_id, responses.c.id, was, becomes)
    names = ["run_id", "response_id", "was", "becomes"]
    connection.execute(insert(changes).from_select(names, moved.where(was != becomes, ~overridden)))
    failed = select(func.count()).where(jobs.c.exam_id == run.exam_id, jobs.c.lane == run.id)
    report = report_on(connection, run.exam_id, moves, connection.scalar(failed) or 0)
    held = report.share_changed > run.max_changed
    ended = {"state": RunState.AWAITING_APPROVAL, "report": report.model_dump_json()}
    connection.execute(update(runs).where(runs.c.id == run.id).values(ended))
    counts = {"run": run.id, "changed": report.changed, "rescored": report.rescored}
    if held:
        message = "Run {run} would change {changed} of {rescored} decisions, and awaits approval."
        log.warning("run_held", message, **counts)
    else:
        publish(connection, run.exam_id, run.id)
        log.info("run_published", "Run {run} changed {changed} of {rescored} decisions.", **counts)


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
