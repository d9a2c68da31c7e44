"""A dry run: the report of a run, from scoring that is stored nowhere."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from sqlalchemy import func

from pictomark.calibration.calibration import Calibration
from pictomark.db.dialects import AnyRow
from pictomark.db.tables import current_results, results
from pictomark.exams.artifacts import ArtifactStore
from pictomark.exams.exam import Exam
from pictomark.exams.outcomes import pages
from pictomark.exams.rescoring.changes import Change
from pictomark.exams.rescoring.reports import Move, Report, report_on
from pictomark.exams.rescoring.runs import stale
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
    before = results.c.decision, results.c.mark, current_results.c.override_id
    # Under one or other of several calibrations, every result is stale.
    version = calibrations[0].version if len(calibrations) == 1 else ""
    query = stale(exam.id, version, *JOB_COLUMNS, *EARLIER_COLUMNS, *before)
    trials = [_Trial(calibration) for calibration in calibrations]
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


class _Trial:
    def __init__(self, calibration: Calibration) -> None:
        self._calibration, self.failed = calibration, 0
        self.moves: Counter[Move] = Counter()
        self.changes: list[Change] = []

    def take(self, batches: BatchScorer, jobs: list[Job], rows: list[AnyRow]) -> list[Job]:
        """Return the jobs with these results as their earlier ones."""
        outcomes, onward = batches.score(self._calibration, jobs), []
        for job, (*_, decision, mark, override) in zip(jobs, rows, strict=True):
            if isinstance(scored := outcomes[job.id], str):
                self.failed += 1
                onward.append(job)
                continue
            move = decision, scored.decision, mark != scored.mark, override is not None
            self.moves[Move(job.response.prompt_id, *move)] += 1
            if decision != scored.decision and override is None:
                self.changes.append(Change(job.id, decision, scored.decision))
            onward.append(job._replace(earlier=Earlier(0, scored.record, scored.raw_scores)))
        return onward
