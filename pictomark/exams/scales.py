"""An exam's scale of marks. Every mark that counts is on the same one, at every moment.

The exam's calibration holds the scale. Once that changes, the old scale still counts until a run
is published. Meanwhile new responses are scored with the exam's `live_calibration`.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, exists, insert, select, update

from pictomark.calibration.calibration import Calibration
from pictomark.calibration.scale import Scale
from pictomark.db.dialects import AnyRow, among, clock
from pictomark.db.tables import current_results, exams, jobs, leases, responses, results
from pictomark.exams.artifacts import ArtifactStore
from pictomark.exams.delivery.outbox import Event, announce
from pictomark.exams.exam import Exam, live_calibration
from pictomark.exams.outcomes import CURRENT_RESULT
from pictomark.exams.stats.counting import recounting
from pictomark.exams.stats.overview import calibrations_counting
from pictomark.exams.stored_calibrations import calibrations_in, store_for_exam
from pictomark.exams.verdict_marks import follow_results
from pictomark.scoring.deciding import Decider, RawScores
from pictomark.scoring.results import Result

ROWS_AT_A_TIME = 2_000


class ExamScale(NamedTuple):
    counting: Scale
    coming: Scale | None  # It counts once the next run is published.


def scale_of_exam(artifacts: ArtifactStore, exam: Exam) -> ExamScale:
    with exam.database.reading() as connection:
        versions = live_calibration(connection, exam.id), exam.calibration(connection)
    counting, coming = (artifacts.calibration(each).scale_in_force for each in versions)
    return ExamScale(counting, None if coming == counting else coming)


def on_exams_scale(new: Calibration, in_force: Calibration) -> Calibration:
    """A calibration brings its own scale only to an exam that has never had one."""
    if not (in_force.mark_scale or in_force.marker):
        return new
    if new.scale_in_force == in_force.scale_in_force and (new.mark_scale or new.marker):
        return new
    return new.rescaled(in_force.scale_in_force)


def alike_but_for_scale(one: Calibration, other: Calibration) -> bool:
    return bool(one.rescaled(Scale()).version == other.rescaled(Scale()).version)


def score_live_on(connection: Connection, exam_id: int, before: str, example: Calibration) -> None:
    """From now on, new responses get the exam's calibration on the scale of `example`.

    `before` is the version that they got until now.
    """
    calibrations = calibrations_in(connection)
    ours = exams.c.id == exam_id
    in_force = calibrations(
        connection.execute(select(exams.c.calibration).where(ours)).scalar_one()
    )
    live = None
    if in_force.scale_in_force != example.scale_in_force:
        live = store_for_exam(connection, exam_id, _rescaled_like(in_force, example))
    connection.execute(update(exams).where(ours).values(live_calibration=live))
    if calibrations(before).scale_in_force != example.scale_in_force:
        # A batch that is being scored would arrive on the old scale, so it is scored again.
        leased = (jobs.c.exam_id == exam_id) & jobs.c.lease.is_not(None)
        connection.execute(update(jobs).where(leased).values(lease=None))
        connection.execute(delete(leases).where(leases.c.exam_id == exam_id))


def stage_conversions(
    connection: Connection, exam_id: int, example: Calibration, run: int | None
) -> dict[int, int]:
    """Add a result on the scale of `example` for each that is on another, unless the run has one.

    They don't count yet. Return their ids, by response.
    """
    calibrations, staged = calibrations_in(connection), results.alias()
    made: dict[int, int] = {}
    in_run = exists().where(
        staged.c.response_id == responses.c.id,
        staged.c.replaces == results.c.id,
        staged.c.run_id == (run or 0),
    )
    for version in calibrations_counting(connection, exam_id):
        if (old := calibrations(version)).scale_in_force == example.scale_in_force:
            continue
        new = _rescaled_like(old, example)
        shared = {"run_id": run, "scored_at": clock(connection), "calibration": new.version}
        for page in _results_of(connection, exam_id, (results.c.calibration == version) & ~in_run):
            store_for_exam(connection, exam_id, new)
            rows = [_converted(row, old, new) | shared for row in page]
            added = insert(results).returning(results.c.response_id, results.c.id)
            made |= dict(connection.execute(added, rows).all())
    return made


def convert_strays(connection: Connection, exam_id: int) -> None:
    """At once, whatever has come back from before a change of scale."""
    example = calibrations_in(connection)(live_calibration(connection, exam_id))
    if made := stage_conversions(connection, exam_id, example, None):
        which = among(connection, responses.c.id, made)
        new = update(current_results).where(
            among(connection, results.c.id, made.values()),
            results.c.response_id == current_results.c.response_id,
        )
        with recounting(connection, exam_id, which):
            connection.execute(new.values(result_id=results.c.id))
        follow_results(connection, exam_id, which)
        announce(connection, exam_id, Event.RESCORED, select(responses.c.id).where(which))


def _rescaled_like(calibration: Calibration, example: Calibration) -> Calibration:
    """`example` itself, if the two differ in nothing else. Its results are then not stale."""
    if alike_but_for_scale(calibration, example):
        return example
    return calibration.rescaled(example.scale_in_force)


def _results_of(connection: Connection, exam_id: int, which: Any) -> Iterator[list[AnyRow]]:
    joined = CURRENT_RESULT.join(responses, responses.c.id == current_results.c.response_id)
    query = select(results, responses.c.text).select_from(joined)
    query = query.where(responses.c.exam_id == exam_id, which).order_by(responses.c.id)
    after = 0
    while page := connection.execute(
        query.where(responses.c.id > after).limit(ROWS_AT_A_TIME)
    ).all():
        yield list(page)
        after = page[-1].response_id


def _converted(row: AnyRow, old: Calibration, new: Calibration) -> dict[str, Any]:
    """The columns of the result that replaces it."""
    was, raw = Result.from_json(row.record), RawScores.from_json(row.raw_scores)
    result = Decider(new).regraded(row.text, row.picture, was, raw, row.settings)
    if result is None or result.decision != was.decision:
        scale, source = new.scale_in_force, old.scale_in_force
        mark = None if was.mark is None else scale.converted(was.mark, source)
        result = replace(was, mark=mark, versions=replace(was.versions, calibration=new.version))
    kept = {name: value for name, value in row._asdict().items() if name not in ("id", "text")}
    return kept | {"replaces": row.id, "mark": result.mark, "record": result.to_json()}
