"""Which night is due, and starting its runs once."""

from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import func, select

from pictomark.db.database import Database
from pictomark.db.dialects import upsert
from pictomark.db.tables import nights
from pictomark.errors import NotFoundError
from pictomark.exams.cohort.state import ask_to_learn, has_news
from pictomark.exams.exam import Exam
from pictomark.exams.rescoring.runs import start_run
from pictomark.logs import event_log

log = event_log("rescoring")


def night_due(now: datetime, at: time, zone: ZoneInfo) -> str:
    """The latest date whose time has come. Each has one, however the clocks change."""
    today: date = now.astimezone(zone).date()
    come = datetime.combine(today, at, zone).astimezone(UTC) <= now
    return (today if come else today - timedelta(days=1)).isoformat()


def last_night(database: Database) -> str | None:
    with database.reading() as connection:
        night: str | None = connection.scalar(select(func.max(nights.c.night)))
    return night


def is_done(database: Database, night: str) -> bool:
    with database.reading() as connection:
        return bool(connection.scalar(select(nights).where(nights.c.night == night)))


def start_night(database: Database, night: str, max_changed: float) -> None:
    """Safe to repeat. The night counts as done only once every exam has had its turn."""
    if is_done(database, night):
        return
    for exam in Exam.where(database):
        with suppress(NotFoundError):  # Erased meanwhile.
            (ask_to_learn if has_news(exam) else start_run)(exam, max_changed, night)
    with database.transaction() as connection:
        done = upsert(connection, nights).values(night=night).on_conflict_do_nothing()
        if connection.scalar(done.returning(nights.c.night)):
            log.info("night_started", "The runs for {night} have all started.", night=night)
