"""Reading an exam's progress and results."""

import json
from collections.abc import Iterator

from sqlalchemy import func, select

from encoders.errors import InputError, ServiceError, name_a_few
from scoring.results import Response
from workers.database import Database
from workers.entries import Entry, Outcome
from workers.tables import exams, jobs, responses, results

PAGE_SIZE = 5_000


class Exam:
    def __init__(self, database: Database, name: str) -> None:
        self._database = database
        with database.transaction() as connection:
            id_ = connection.scalar(select(exams.c.id).where(exams.c.name == name))
            if id_ is None:
                others = connection.scalars(select(exams.c.name).order_by(exams.c.id.desc())).all()
                raise InputError(
                    f"There is no exam named {name!r} in {database.engine.url}. "
                    + (f"It holds {name_a_few(others)}." if others else "It holds no exams yet.")
                )
        self._in_exam = responses.c.exam_id == id_

    def waiting(self) -> int:
        unscored = select(func.count()).select_from(jobs.join(responses))
        with self._database.transaction() as connection:
            count = connection.scalar(unscored.where(self._in_exam, jobs.c.failure.is_(None)))
        return count or 0

    def require_no_failures(self) -> None:
        failed = select(responses.c.name, jobs.c.failure).select_from(jobs.join(responses))
        with self._database.transaction() as connection:
            rows = connection.execute(
                failed.where(self._in_exam, jobs.c.failure.is_not(None))
            ).all()
        if rows:
            raise ServiceError(
                f"Scoring failed for {name_a_few([row.name for row in rows])} ({rows[0].failure}). "
                "Their text is kept. Submit them again to retry."
            )

    def results(self) -> Iterator[Outcome]:
        """Each scored response's text and result, in the order of submission."""
        page = (
            select(responses.c.id, responses.c.text, results.c.record)
            .select_from(responses.join(results))
            .where(self._in_exam)
            .order_by(responses.c.id)
            .limit(PAGE_SIZE)
        )
        after = 0
        while True:
            with self._database.transaction() as connection:
                rows = connection.execute(page.where(responses.c.id > after)).all()
            if not rows:
                return
            yield from (
                Outcome(Entry(Response("", "", text)), json.loads(record))
                for _, text, record in rows
            )
            after = rows[-1].id
