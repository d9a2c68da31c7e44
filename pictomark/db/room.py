"""Finding out whether the database can take a write, without making one."""

from pictomark.db.database import Database
from pictomark.db.trial_write import refusal_in

TRIAL_BYTES = 1_000_000


def write_problem(database: Database) -> str | None:
    """Why nothing can be stored just now, if that is so."""
    with database.reading() as connection:
        if database.read_only_because:
            cause: str | None = database.read_only_because
        elif file := database.file:
            files = file, file.with_name(f"{file.name}-wal")
            largest = max(each.stat().st_size for each in files if each.exists())
            cause = refusal_in(file.parent, TRIAL_BYTES, largest)
        else:
            standby = connection.exec_driver_sql("SHOW transaction_read_only").scalar() == "on"
            cause = "It is read-only" if standby else None
    return cause and database.cant_write(cause)
