"""A response file between its upload and its import, kept where every server can preview it."""

from sqlalchemy import ColumnElement, Connection, delete, insert, select

from pictomark.db.dialects import clock
from pictomark.db.review_tables import uploads
from pictomark.db.tables import exams
from pictomark.errors import NotFoundError
from pictomark.exams.exam import Exam, LockMode

KEPT_MINUTES = 60


def keep_upload(exam: Exam, name: str, content: bytes) -> int:
    with exam.lock(LockMode.SHARED) as connection:
        expiry = clock(connection) + 60 * KEPT_MINUTES
        new = insert(uploads).values(exam_id=exam.id, name=name, content=content, expires_at=expiry)
        return int(connection.execute(new.returning(uploads.c.id)).scalar_one())


def read_upload(exam: Exam, number: int) -> tuple[str, bytes]:
    """Its name and content."""
    kept = select(uploads.c.name, uploads.c.content).where(_numbered(exam, number))
    with exam.database.reading() as connection:
        if row := connection.execute(kept).one_or_none():
            return row.name, row.content
    raise NotFoundError(
        f"That file has been imported or discarded, or has waited over {KEPT_MINUTES} minutes. "
        "It is safe to upload it again."
    )


def discard_upload(exam: Exam, number: int) -> None:
    with exam.database.transaction() as connection:
        connection.execute(delete(uploads).where(_numbered(exam, number)))


def discard_all_uploads(connection: Connection, organisation: str) -> None:
    theirs = select(exams.c.id).where(exams.c.organisation == organisation)
    connection.execute(delete(uploads).where(uploads.c.exam_id.in_(theirs)))


def _numbered(exam: Exam, number: int) -> ColumnElement[bool]:
    return (uploads.c.id == number) & (uploads.c.exam_id == exam.id)
