"""A dry run: the report of a run, from scoring that is stored nowhere."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from sqlalchemy import func

from pictomark.calibrating.proposals import basis_of, calibrations_offered, store_effects
from pictomark.calibration.calibration import Calibration
from pictomark.db.dialects import AnyRow
from pictomark.db.tables import overrides, results
from pictomark.exams.artifacts import ArtifactStore
from pictomark.exams.exam import Exam
from pictomark.exams.outcomes import OVERRIDING, pages
from pictomark.exams.rescoring.changes import Change
from pictomark.exams.rescoring.reports import Move, Report, report_on
from pictomark.exams.rescoring.runs import stale
from pictomark.exams.stored_calibrations import Calibrations, calibrations_in
from pictomark.exams.verdict_marks import VERDICT_COLUMNS, mark_under
from pictomark.workers.batches import BatchScorer
from pictomark.workers.jobs import EARLIER_COLUMNS, JOB_COLUMNS, Earlier, Job

PAGE_SIZE = 2_000


class Preview(NamedTuple):
    report: Report
    changes: list[Change]


def count_stale(exam: Exam, calibration: str) -> int:
    with exam.database.reading() as connection:
        return connection.scalar(stale(exam.id, calibration, func.count())) or 0


def preview(
    artifacts: ArtifactStore, exam: Exam, calibration: Calibration, advance: Callable[[int], None]
) -> Report:
    """`calibration` needn't be the exam's. `advance` hears how many more are done."""
    return previews(BatchScorer(artifacts, PAGE_SIZE), exam, [calibration], advance)[0].report


def previews(
    batches: BatchScorer,
    exam: Exam,
    calibrations: Sequence[Calibration],
    advance: Callable[[int], None],
) -> list[Preview]:
    """Each builds on the one before, so those that differ only in thresholds run no network."""
    before = results.c.decision, results.c.mark, *VERDICT_COLUMNS
    # Under one or other of several calibrations, every result is stale.
    version = calibrations[0].version if len(calibrations) == 1 else ""
    query = stale(exam.id, version, *JOB_COLUMNS, *EARLIER_COLUMNS, *before)
    query = query.outerjoin(overrides, OVERRIDING)

    @cache
    def stored(version: str) -> Calibration:
        with exam.database.reading() as connection:
            return calibrations_in(connection)(version)

    trials = [_Trial(calibration, stored) for calibration in calibrations]
    for page in pages(exam, query, PAGE_SIZE):
        jobs = list(map(Job.of, page))
        for trial in trials:
            jobs = trial.take(batches, jobs, page)
        advance(len(page))
    with exam.database.reading() as connection:
        return [
            Preview(report_on(connection, exam.id, each.moves.items(), each.failed), each.changes)
            for each in trials
        ]


def compare_again(
    artifacts: ArtifactStore,
    batches: BatchScorer,
    exam: Exam,
    fitting: int,
    give_way: Callable[[], None],
) -> None:
    """Bring a fitting's forecasts up to date with the exam."""
    basis, offered = basis_of(exam), calibrations_offered(artifacts, exam, fitting)
    if offered:
        found = previews(batches, exam, list(offered.values()), lambda _: give_way())
        store_effects(exam, basis, dict(zip(offered, found, strict=True)))


class _Trial:
    def __init__(self, calibration: Calibration, stored: Calibrations) -> None:
        self._calibration, self._stored, self.failed = calibration, stored, 0
        self.moves: Counter[Move] = Counter()
        self.changes: list[Change] = []

    def take(self, batches: BatchScorer, jobs: list[Job], rows: list[AnyRow]) -> list[Job]:
        """Return the jobs with these results as their earlier ones."""
        outcomes, onward = batches.score(self._calibration, jobs), []
        for job, row in zip(jobs, rows, strict=True):
            if isinstance(scored := outcomes[job.id], str):
                self.failed += 1
                onward.append(job)
                continue
            was, mark = row.mark, scored.mark
            if row.verdict:
                new = self._calibration, scored.record, scored.raw_scores
                was, mark = row.verdict_mark, mark_under(row, self._stored, *new)
            move = row.decision, scored.decision, was != mark, bool(row.verdict)
            self.moves[Move(job.response.prompt_id, *move)] += 1
            if row.decision != scored.decision and not row.verdict:
                self.changes.append(Change(job.id, row.decision, scored.decision))
            onward.append(job._replace(earlier=Earlier(0, scored.record, scored.raw_scores)))
        return onward
