"""Finding out whether the database can take a write, without making one."""

from pathlib import Path
from tempfile import TemporaryFile

from pictomark.db.database import Database

TRIAL_BYTES = 1_000_000


def write_problem(database: Database) -> str | None:
    """Why nothing can be stored just now, if that is so."""
    with database.reading() as connection:
        if database.file:
            cause = _folder_problem(database.file)
        elif connection.exec_driver_sql("SHOW transaction_read_only").scalar() == "on":
            cause = "it is read-only"
        else:
            cause = None
    return cause and f"Can't write to the database {database}: {cause}."


def _folder_problem(file: Path) -> str | None:
    """A trial also meets quotas and limits on a file's size, which free space doesn't show."""
    try:
        with TemporaryFile(dir=file.parent) as trial:
            trial.seek(max(each.stat().st_size for each in (file, Path(f"{file}-wal"))))
            trial.write(bytes(TRIAL_BYTES))
    except OSError as error:
        return error.strerror
    return None
