"""A stored exam: finding it, locking it, and its progress."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum
from typing import Self

from sqlalchemy import ColumnElement, Connection, delete, func, select, update

from pictomark.db.database import Database
from pictomark.db.dialects import AnyRow, among
from pictomark.db.tables import LIVE, UNCAPPED, exams, jobs, responses
from pictomark.entries import require_name
from pictomark.errors import NotFoundError, ServiceError, name_a_few


class LockMode(Enum):
    """PostgreSQL's row locks. Whatever changes an exam takes one first, so that none deadlocks."""

    SHARED = (True, True)  # For working on rows that are one's own, such as a batch's.
    ADDING = (False, True)  # Beside those who share, but one at a time.
    ALONE = (False, False)


def lock_exam(connection: Connection, exam_id: int, lock: LockMode) -> str | None:
    """The exam's calibration, or None if the exam has been erased."""
    read, key_share = lock.value
    row = select(exams.c.calibration).where(exams.c.id == exam_id)
    version: str | None = connection.scalar(row.with_for_update(read=read, key_share=key_share))
    return version


def live_calibration(connection: Connection, exam_id: int) -> str:
    """The one that scores new responses. It is the exam's, unless a change of scale is waiting."""
    version = func.coalesce(exams.c.live_calibration, exams.c.calibration)
    return str(connection.scalar(select(version).where(exams.c.id == exam_id)))


@dataclass(frozen=True)
class Exam:
    database: Database
    id: int
    organisation: str
    name: str

    @classmethod
    def find(cls, database: Database, organisation: str, name: str) -> Self | None:
        require_name("exam's name", name)
        found = cls.where(database, exams.c.organisation == organisation, exams.c.name == name)
        return found[0] if found else None

    @classmethod
    def named(cls, database: Database, organisation: str, name: str) -> Self:
        if exam := cls.find(database, organisation, name):
            return exam
        others = [exam.name for exam in reversed(cls.of(database, organisation))]
        hint = f"Its exams are {name_a_few(others)}." if others else "It has no exams yet."
        raise NotFoundError(f"The organisation {organisation!r} has no exam named {name!r}. {hint}")

    @classmethod
    def numbered(cls, database: Database, organisation: str, number: int) -> Self:
        if found := cls.where(database, exams.c.organisation == organisation, exams.c.id == number):
            return found[0]
        raise NotFoundError("There is no such exam. It may have been erased.")

    @classmethod
    def of(cls, database: Database, organisation: str) -> list[Self]:
        return cls.where(database, exams.c.organisation == organisation)

    @classmethod
    def where(cls, database: Database, *conditions: ColumnElement[bool]) -> list[Self]:
        """The oldest first."""
        found = select(exams).where(*conditions).order_by(exams.c.id)
        with database.reading() as connection:
            rows = connection.execute(found)
            return [cls(database, row.id, row.organisation, row.name) for row in rows]

    @contextmanager
    def lock(self, lock: LockMode) -> Iterator[Connection]:
        with self.database.transaction() as connection:
            if lock_exam(connection, self.id, lock) is None:
                raise NotFoundError(f"The exam {self.name!r} has been erased.")
            yield connection

    def calibration(self, connection: Connection) -> str:
        version = select(exams.c.calibration).where(exams.c.id == self.id)
        return str(connection.scalar(version))

    def current_calibration(self) -> str:
        with self.database.reading() as connection:
            return self.calibration(connection)

    def response(self, connection: Connection, name: str) -> AnyRow:
        require_name("response_id", name)
        row = select(responses).where(responses.c.exam_id == self.id, responses.c.name == name)
        if found := connection.execute(row).one_or_none():
            return found
        raise NotFoundError(f"The exam {self.name!r} has no response {name!r}.")

    def named_among(self, connection: Connection, names: Collection[str]) -> ColumnElement[bool]:
        """Picks out its responses with these ids."""
        return (responses.c.exam_id == self.id) & among(connection, responses.c.name, names)

    def waiting(self, lane: int = LIVE) -> int:
        count = select(func.count()).where(self._jobs(lane), jobs.c.failure.is_(None))
        with self.database.reading() as connection:
            return connection.scalar(count) or 0

    def require_no_failures(self) -> None:
        failed = select(responses.c.name, jobs.c.failure).select_from(jobs.join(responses))
        with self.database.reading() as connection:
            rows = connection.execute(failed.where(self._jobs(LIVE), _FAILED)).all()
        if rows:
            raise ServiceError(
                f"Scoring failed for {name_a_few([row.name for row in rows])} ({rows[0].failure}). "
                "Their text is kept, and `pictomark retry` tries again."
            )

    def retry(self) -> int:
        """Give what was set aside another try: now or, if it has a result, in the next run."""
        afresh = {"failure": None, "cap": UNCAPPED, "lone_crashes": 0}
        with self.lock(LockMode.ALONE) as connection:
            live = connection.execute(update(jobs).where(self._jobs(LIVE), _FAILED).values(afresh))
            rest = connection.execute(delete(jobs).where(jobs.c.exam_id == self.id, _FAILED))
        return live.rowcount + rest.rowcount

    def _jobs(self, lane: int) -> ColumnElement[bool]:
        return (jobs.c.exam_id == self.id) & (jobs.c.lane == lane)


_FAILED = jobs.c.failure.is_not(None)
