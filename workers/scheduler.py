"""Celery beat, with one entry: the nightly runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from threading import Thread

from celery.beat import BeatLazyFunc, Scheduler, Service
from celery.schedules import BaseSchedule, schedstate

from pictomark.db.database import Database
from pictomark.db.dialects import clock
from pictomark.errors import ServiceError
from pictomark.exams.rescoring.nights import is_done, night_due
from pictomark.logs import event_log
from pictomark.settings import QueueSettings
from pictomark.workers.broker import NIGHT_TASK, celery_app

CHECK_SECONDS = 5
RESEND_SECONDS = 60
log = event_log("scheduler")


class _Nightly(BaseSchedule):  # type: ignore[misc]
    """Due for as long as the database lacks the night, so downtime or a lost message skips none."""

    def __init__(self, database: Database, settings: QueueSettings) -> None:
        super().__init__()
        self._database, self._settings = database, settings

    def night(self) -> str:
        with self._database.reading() as connection:
            now = datetime.fromtimestamp(clock(connection), UTC)
        return night_due(now, self._settings.nightly_at, self._settings.time_zone)

    def is_due(self, last_run_at: datetime) -> schedstate:
        try:
            due = not is_done(self._database, self.night())
        except ServiceError:
            due = False
        return schedstate(due, RESEND_SECONDS if due else CHECK_SECONDS)


class ClockProofScheduler(Scheduler):  # type: ignore[misc]
    """If the clock jumped ahead and back, Celery's own would sleep until the time that it saw."""

    _last_seen = 0.0

    def tick(self) -> float:
        before, self._last_seen = self._last_seen, self.app.now().timestamp()
        if self._last_seen < before:
            self.populate_heap()
        return float(super().tick())


@contextmanager
def scheduling(database: Database, settings: QueueSettings) -> Iterator[None]:
    app, nightly = celery_app(settings), _Nightly(database, settings)
    arguments = [BeatLazyFunc(nightly.night), settings.max_changed]
    app.conf.beat_schedule = {
        "nightly": {"task": NIGHT_TASK, "schedule": nightly, "args": arguments}
    }
    beat = Service(app, CHECK_SECONDS, scheduler_cls=ClockProofScheduler)
    Thread(target=beat.start, daemon=True).start()
    when = {"at": f"{settings.nightly_at:%H:%M}", "zone": settings.time_zone.key}
    log.info("scheduler_ready", "Re-scoring runs every night at {at}, {zone}.", **when)
    try:
        yield
    finally:
        beat.stop()
