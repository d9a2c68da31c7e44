"""Erasing for good: the one exception to a history that only grows."""

import time
from collections.abc import Iterable, Sequence

from sqlalchemy import ColumnElement, Connection, delete, exists, func, select

from pictomark.db.database import BUSY_MILLISECONDS, Database
from pictomark.db.dialects import among
from pictomark.db.review_tables import fittings
from pictomark.db.tables import (
    activations,
    calibrations,
    exams,
    model_files,
    pictures,
    prompts,
    responses,
)
from pictomark.entries import require_name
from pictomark.errors import ServiceError
from pictomark.exams.cohort.forgetting import forget_erased
from pictomark.exams.exam import Exam, LockMode
from pictomark.exams.stats.counting import merge_counts, recounting
from pictomark.exams.uploads import discard_all_uploads

JOURNAL_PATIENCE_SECONDS, JOURNAL_RETRY_SECONDS, MOMENT_MILLISECONDS = 120, 0.5, 50


def belonging_to(*, candidate: str | None, response_id: str | None) -> ColumnElement[bool]:
    if candidate is not None:
        require_name("candidate_id", candidate)
        return responses.c.candidate == candidate
    require_name("response_id", response_id or "")
    return responses.c.name == response_id


def count_by_exam(within: Sequence[Exam], which: ColumnElement[bool]) -> dict[Exam, int]:
    """Those of the exams that have any such response."""
    counts = {}
    for exam in within:
        with exam.database.reading() as connection:
            counts[exam] = connection.scalar(
                select(func.count()).where(responses.c.exam_id == exam.id, which)
            )
    return {exam: count for exam, count in counts.items() if count}


def erase_responses(database: Database, within: Iterable[Exam], which: ColumnElement[bool]) -> int:
    """With their revisions, results and overrides, and any report or upload that may quote them."""
    erased = 0
    for exam in within:
        with exam.lock(LockMode.ALONE) as connection:
            erased += erase_within(connection, exam, which)
    empty_the_journal(database)
    return erased


def erase_within(connection: Connection, exam: Exam, which: ColumnElement[bool]) -> int:
    """For one who holds the exam's ALONE lock."""
    theirs = (responses.c.exam_id == exam.id) & which
    with recounting(connection, exam.id, theirs):
        gone = connection.execute(delete(responses).where(theirs)).rowcount
    if gone:
        merge_counts(connection, exam.id)
        forget_erased(connection, exam)
        connection.execute(delete(fittings).where(fittings.c.exam_id == exam.id))
    discard_all_uploads(connection, exam.organisation)
    return gone


def erase_prompt(exam: Exam, prompt_id: int) -> int:
    """With its responses, and the pictures that no other prompt has had."""
    with exam.lock(LockMode.ALONE) as connection:
        had = select(activations.c.version).where(activations.c.prompt_id == prompt_id)
        versions = set(connection.scalars(had))
        erased = erase_within(connection, exam, responses.c.prompt_id == prompt_id)
        ours = (prompts.c.id == prompt_id) & (prompts.c.exam_id == exam.id)
        connection.execute(delete(prompts).where(ours))
        _erase_unused(connection, versions)
    empty_the_journal(exam.database)
    return erased


def erase_exam(exam: Exam) -> int:
    """With the pictures, calibrations and models that no other exam has had."""
    with exam.lock(LockMode.ALONE) as connection:
        had = select(activations.c.version).where(activations.c.exam_id == exam.id)
        versions = set(connection.scalars(had))
        erased = connection.execute(
            delete(responses).where(responses.c.exam_id == exam.id)
        ).rowcount
        connection.execute(delete(exams).where(exams.c.id == exam.id))
        _erase_unused(connection, versions)
    empty_the_journal(exam.database)
    return erased


def _erase_unused(connection: Connection, versions: set[str]) -> None:
    for key in pictures.c.digest, calibrations.c.version:
        unused = ~exists().where(activations.c.version == key)
        connection.execute(delete(key.table).where(among(connection, key, versions), unused))
    needed = exists().where(calibrations.c.model == model_files.c.model)
    connection.execute(delete(model_files).where(~needed))


def empty_the_journal(database: Database) -> None:
    """SQLite overwrites deleted rows, but its write-ahead log still has copies."""
    deadline = time.monotonic() + JOURNAL_PATIENCE_SECONDS
    while database.file and not _truncated(database):
        if time.monotonic() > deadline:
            raise ServiceError(
                f"The rows are erased, but a program that is reading {database}, such as a backup, "
                "keeps copies in its -wal file. They go when every such program has closed it."
            )
        time.sleep(JOURNAL_RETRY_SECONDS)


def _truncated(database: Database) -> bool:
    """While it waits for readers, it holds up every writer. So it waits only for a moment."""
    with database.outside_transactions() as connection:
        run = connection.exec_driver_sql
        run(f"PRAGMA busy_timeout = {MOMENT_MILLISECONDS}")
        try:
            return not run("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]
        finally:
            run(f"PRAGMA busy_timeout = {BUSY_MILLISECONDS}")
