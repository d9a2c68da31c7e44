"""A dry run: the report of a run, from scoring that is stored nowhere."""

from collections import Counter
from collections.abc import Callable

from sqlalchemy import func

from calibration.calibration import Calibration
from workers.batches import BatchScorer
from workers.exams import Exam
from workers.jobs import EARLIER_COLUMNS, JOB_COLUMNS, Job
from workers.library import Library
from workers.outcomes import pages
from workers.rescoring.reports import Move, Report, report_on
from workers.rescoring.runs import stale
from workers.store.tables import results, standings

PAGE_SIZE = 2_000


def count_stale(exam: Exam, calibration: str) -> int:
    with exam.database.reading() as connection:
        return connection.scalar(stale(exam.id, calibration, func.count())) or 0


def preview(
    library: Library, exam: Exam, calibration: Calibration, advance: Callable[[int], None]
) -> Report:
    """`calibration` needn't be the exam's. `advance` hears how many more are done."""
    before = results.c.decision, results.c.mark, standings.c.override_id
    query = stale(exam.id, calibration.version, *JOB_COLUMNS, *EARLIER_COLUMNS, *before)
    batches, failed = BatchScorer(library, PAGE_SIZE), 0
    moves: Counter[Move] = Counter()
    for page in pages(exam, query, PAGE_SIZE):
        jobs = list(map(Job.of, page))
        outcomes = batches.score(calibration, jobs)
        for job, (*_, decision, mark, override) in zip(jobs, page, strict=True):
            if isinstance(scored := outcomes[job.id], str):
                failed += 1
            else:
                changes = decision, scored.decision, mark != scored.mark, override is not None
                moves[Move(job.response.prompt_id, *changes)] += 1
        advance(len(page))
    with exam.database.reading() as connection:
        return report_on(connection, exam.id, moves.items(), failed)
