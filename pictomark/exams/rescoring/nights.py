"""Which night is due, and starting its runs once."""

from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone
from zoneinfo import ZoneInfo

from sqlalchemy import ColumnElement, Connection, func, select

from pictomark.db.database import Database
from pictomark.db.dialects import CLOCK_SLACK_SECONDS, clock, upsert
from pictomark.db.tables import nights
from pictomark.errors import NotFoundError
from pictomark.exams.cohort.state import ask_to_learn, has_news
from pictomark.exams.exam import Exam
from pictomark.exams.rescoring.runs import start_run
from pictomark.logs import event_log

_FIRST_ZONE = timezone(timedelta(hours=14))  # Where each date begins.
log = event_log("rescoring")


def night_due(now: datetime, at: time, zone: ZoneInfo) -> str:
    """The latest date whose time has come. Each has one, however the clocks change."""
    today: date = now.astimezone(zone).date()
    come = datetime.combine(today, at, zone).astimezone(UTC) <= now
    return (today if come else today - timedelta(days=1)).isoformat()


def last_night(database: Database) -> str | None:
    with database.reading() as connection:
        latest = select(func.max(nights.c.night)).where(_past(connection))
        night: str | None = connection.scalar(latest)
    return night


def is_done(database: Database, night: str) -> bool:
    with database.reading() as connection:
        return bool(
            connection.scalar(select(nights).where(nights.c.night == night, _past(connection)))
        )


def start_night(database: Database, night: str, max_changed: float) -> None:
    """Safe to repeat. The night counts as done only once every exam has had its turn."""
    if is_done(database, night):
        return
    for exam in Exam.where(database):
        with suppress(NotFoundError):  # Erased meanwhile.
            (ask_to_learn if has_news(exam) else start_run)(exam, max_changed, night)
    with database.transaction() as connection:
        # A message can be sent while the clock is ahead, and read after it is put right.
        earliest = datetime.fromisoformat(night).replace(tzinfo=_FIRST_ZONE).timestamp()
        at = {"started_at": max(clock(connection), earliest)}
        done = upsert(connection, nights).values(night=night, **at)
        done = done.on_conflict_do_update(
            index_elements=["night"], set_=at, where=~_past(connection)
        )
        if connection.scalar(done.returning(nights.c.night)):
            log.info("night_started", "The runs for {night} have all started.", night=night)


def _past(connection: Connection) -> ColumnElement[bool]:
    """A night that was started while the clock was ahead doesn't count."""
    return nights.c.started_at <= clock(connection) + CLOCK_SLACK_SECONDS
