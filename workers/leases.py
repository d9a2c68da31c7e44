"""Keeping a lease, and what becomes of its jobs when it ends without results."""

from sqlalchemy import Connection, case, delete, func, select, update

from pictomark.db.database import Database
from pictomark.db.dialects import clock, unexpired
from pictomark.db.review_tables import errands
from pictomark.db.tables import jobs, leases
from pictomark.exams.exam import LockMode, lock_exam
from pictomark.logs import event_log
from pictomark.workers.tallies import add_to_tallies

# A lapsed batch comes back in this many parts, so a few crashes find the response that causes them.
PARTS = 8
LONE_CRASHES_ALLOWED = 2  # Workers also die of other things.
CRASHED = "its worker crashed or hung each time it was scored alone"
log = event_log("queue")


def renew(connection: Connection, lease: int, seconds: float) -> None:
    held = update(leases).where(leases.c.id == lease)
    connection.execute(held.values(until=clock(connection) + seconds))


def release(database: Database, lease: int, exam_id: int) -> None:
    """Hand a batch back, through no fault of its responses."""
    with database.transaction() as connection:
        lock_exam(connection, exam_id, LockMode.SHARED)
        if connection.execute(delete(leases).where(leases.c.id == lease)).rowcount:
            connection.execute(update(jobs).where(jobs.c.lease == lease).values(lease=None))


def expire(connection: Connection, worker: str) -> None:
    """Spare the others the wait, where a worker is known to be dead."""
    connection.execute(update(leases).where(leases.c.worker == worker).values(until=0))
    connection.execute(update(errands).where(errands.c.worker == worker).values(leased_until=0))


def sweep_lapsed(database: Database) -> None:
    with database.reading() as connection:
        over = ~unexpired(leases.c.until, clock(connection))
        lapsed = connection.execute(select(leases.c.id, leases.c.exam_id).where(over)).all()
    for lease, exam_id in lapsed:
        with database.transaction() as connection:
            lock_exam(connection, exam_id, LockMode.SHARED)
            if connection.execute(delete(leases).where(leases.c.id == lease, over)).rowcount:
                _split(connection, lease)


def _split(connection: Connection, lease: int) -> None:
    held = jobs.c.lease == lease
    size = connection.scalar(select(func.count()).where(held)) or 0
    crashes = jobs.c.lone_crashes + int(size == 1)
    failure = case((crashes > LONE_CRASHES_ALLOWED, CRASHED))
    back = update(jobs).where(held).returning(jobs.c.response_id, jobs.c.failure)
    rows = connection.execute(
        back.values(lease=None, cap=max(size // PARTS, 1), lone_crashes=crashes, failure=failure)
    )
    culprits = [id_ for id_, failed in rows if failed]
    add_to_tallies(connection, {"lapsed": 1, "set_aside": len(culprits)})
    log.warning("lease_lapsed", "A worker fell silent with a batch of {size}.", size=size)
    for id_ in culprits:
        log.set_aside(id_, CRASHED)
