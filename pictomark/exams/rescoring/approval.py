"""A person's say over a run: approving it, rejecting it, or rolling it back."""

from collections import Counter

from sqlalchemy import ColumnElement, Connection, exists, func, select, update

from pictomark.db.dialects import AnyRow, clock
from pictomark.db.tables import (
    activations,
    current_results,
    jobs,
    prompts,
    responses,
    results,
    runs,
)
from pictomark.entries import require_name
from pictomark.errors import ConflictError
from pictomark.exams.activation import ActivationKind, put_in_force, supersede_runs
from pictomark.exams.cohort.forgetting import undo_learning
from pictomark.exams.delivery.outbox import Event, announce
from pictomark.exams.exam import LockMode, live_calibration
from pictomark.exams.rescoring.runs import (
    Run,
    bring_up_to_date,
    current_in_run,
    publish,
    stale,
    taken_by,
)
from pictomark.exams.rescoring.states import OPEN, RunState
from pictomark.exams.scales import convert_strays, score_live_on
from pictomark.exams.stats.counting import recounting
from pictomark.exams.stored_calibrations import calibrations_in
from pictomark.exams.verdict_marks import follow_results

Thing = tuple[ActivationKind, int | None]  # What can be activated, and the id of its prompt.


def approve(run: Run, author: str) -> None:
    with run.exam.lock(LockMode.ALONE) as connection:
        _require_state(connection, run, author, "approved", RunState.AWAITING_APPROVAL)
        bring_up_to_date(connection, run.row)
        publish(connection, run.row, author)


def reject(run: Run, author: str) -> list[str]:
    """Return the versions that are back in force."""
    with run.exam.lock(LockMode.ALONE) as connection:
        _require_state(connection, run, author, "rejected", *OPEN)
        return _undo(connection, run, author, RunState.REJECTED)


def roll_back(run: Run, author: str) -> list[str]:
    """Return the versions that are back in force."""
    number = run.row.id
    with run.exam.lock(LockMode.ALONE) as connection:
        _require_state(connection, run, author, "rolled back", RunState.PUBLISHED)
        if (latest := _latest_published(connection, run)) and latest.id != number:
            raise ConflictError(f"Run {latest.id} was published later. Roll that one back first.")
        ours = (results.c.run_id == number) & (
            results.c.response_id == current_results.c.response_id
        )
        current = update(current_results).where(ours, current_results.c.result_id == results.c.id)
        with recounting(connection, run.exam.id, taken_by(number)):
            connection.execute(current.values(result_id=results.c.replaces))
        follow_results(connection, run.exam.id, taken_by(number))
        restored = current_in_run(number, results.c.replaces)
        announce(connection, run.exam.id, Event.RESCORED, restored)
        return _undo(connection, run, author, RunState.ROLLED_BACK)


def _require_state(
    connection: Connection, run: Run, author: str, deed: str, *allowed: RunState
) -> None:
    require_name("name of the person", author)
    state = str(connection.scalar(select(runs.c.state).where(runs.c.id == run.row.id)))
    if state not in allowed:
        raise ConflictError(
            f"Run {run.row.id} is {state.replace('_', ' ')}, so it can't be {deed}."
        )


def _undo(connection: Connection, run: Run, author: str, state: RunState) -> list[str]:
    """What the run brought in goes too. Otherwise the next night would bring its results back."""
    former_versions, calibrations = _former_versions(connection, run), calibrations_in(connection)
    live, in_force = live_calibration(connection, run.exam.id), run.exam.calibration(connection)
    counting = calibrations(_calibration_before(connection, run) or live)
    supersede_runs(connection, run.exam.id)
    undone = {"state": state, "undone_by": author, "undone_at": clock(connection)}
    connection.execute(update(runs).where(runs.c.id == run.row.id).values(undone))
    restored = []
    for (kind, prompt_id), former in former_versions.items():
        put_in_force(connection, run.exam.id, kind, prompt_id, former, author, undoes=True)
        restored.append(f"{kind} {former[:12]}" if former else "a prompt's default settings")
    undo_learning(connection, run.exam.id)
    score_live_on(connection, run.exam.id, live, counting)
    convert_strays(connection, run.exam.id)
    scale = calibrations(run.exam.calibration(connection)).scale_in_force
    return restored + [f"the scale {scale}"] * (scale != calibrations(in_force).scale_in_force)


def _calibration_before(connection: Connection, run: Run) -> str | None:
    """Of most of the results that the run replaced, or would have. Its scale must count."""
    staged = results.alias()
    replaced = select(results.c.calibration).join(staged, staged.c.replaces == results.c.id)
    replaced = replaced.where(staged.c.run_id == run.row.id).group_by(results.c.calibration)
    version: str | None = connection.scalar(replaced.order_by(func.count().desc()).limit(1))
    return version


def _former_versions(connection: Connection, run: Run) -> dict[Thing, str]:
    """For each thing that a person activated for this run: what most of its results had."""
    exam, earlier = run.exam, _latest_published(connection, run, runs.c.id < run.row.id)
    first = earlier.last_activation + 1 if earlier else 0
    for_run = select(activations).where(
        activations.c.exam_id == exam.id, activations.c.id.between(first, run.row.last_activation)
    )
    rows = connection.execute(for_run.order_by(activations.c.id))
    brought_in = {(row.kind, row.prompt_id): None if row.undoes else row.version for row in rows}
    staged = results.alias()
    taken = exists().where(staged.c.response_id == responses.c.id, staged.c.run_id == run.row.id)
    taken_or_due = taken | exists().where(
        jobs.c.response_id == responses.c.id, jobs.c.lane == run.row.id
    )
    calibration = exam.calibration(connection)
    kinds = (
        *prompts.c["id", "picture", "settings"],
        *results.c["calibration", "picture", "settings"],
    )
    had: dict[Thing, Counter[str]] = {}
    for prompt_id, picture, settings, *its, count in connection.execute(
        stale(exam.id, calibration, *kinds, func.count()).where(taken_or_due).group_by(*kinds)
    ):
        in_force: dict[Thing, str] = {
            (ActivationKind.CALIBRATION, None): calibration,
            (ActivationKind.PICTURE, prompt_id): picture,
            (ActivationKind.SETTINGS, prompt_id): settings,
        }
        for (thing, now), then in zip(in_force.items(), its, strict=True):
            if then != now == brought_in.get(thing):
                had.setdefault(thing, Counter())[then] += count
    return {thing: counts.most_common(1)[0][0] for thing, counts in had.items()}


def _latest_published(
    connection: Connection, run: Run, *conditions: ColumnElement[bool]
) -> AnyRow | None:
    published = select(runs).where(
        runs.c.exam_id == run.exam.id, runs.c.state == RunState.PUBLISHED, *conditions
    )
    return connection.execute(published.order_by(runs.c.id.desc()).limit(1)).one_or_none()
