"""Finding out whether the database can take a write, without changing it."""

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from pictomark.db.database import Database
from pictomark.db.trial_write import refusal_in

TRIAL_BYTES = 1_000_000
# PostgreSQL doesn't report free space. With so little memory, it must put these rows in a temporary
# file beside the tables. That needs no privilege, and leaves nothing in a table or the WAL.
_SPILL = f"""
    SET LOCAL work_mem = '64kB'; SET LOCAL temp_tablespaces = '';
    SELECT count(*) FROM unnest(array_fill(repeat('x', 1000), ARRAY[{TRIAL_BYTES // 1000}]))
"""
_OVER_TEMP_FILE_LIMIT = "53400"  # That limit says nothing of the room for tables.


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
            cause = _postgresql_refusal(connection)
    return cause and database.cant_write(cause)


def _postgresql_refusal(connection: Connection) -> str | None:
    if connection.exec_driver_sql("SHOW transaction_read_only").scalar() == "on":
        return "It is read-only"
    try:
        connection.exec_driver_sql(_SPILL)
    except DBAPIError as error:
        if getattr(error.orig, "sqlstate", None) != _OVER_TEMP_FILE_LIMIT:
            return str(error.orig).partition("\n")[0]
    return None
