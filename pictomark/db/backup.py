"""Copying the embedded database while it is in use, and putting a copy back."""

import sqlite3
from contextlib import closing
from pathlib import Path

from sqlalchemy import exists, select

from pictomark.atomic_write import replacing
from pictomark.db import tables
from pictomark.db.database import Database
from pictomark.db.migrations import known_revisions, upgrade
from pictomark.errors import ConflictError, InputError


def back_up(database: Database, path: Path) -> None:
    """One moment's state of everything: responses, results, pictures, calibrations and models."""
    _require_embedded(database, "pg_dump")
    if path.exists():
        raise InputError(f"{path} exists, and a backup replaces nothing. Name another file.")
    with replacing(path) as draft, database.outside_transactions() as connection:
        draft.chmod(0o600)
        connection.exec_driver_sql("VACUUM INTO ?", (str(draft),))


def restore(database: Database, path: Path) -> None:
    file = _require_embedded(database, "pg_restore")
    database.require_writable()
    with database.reading() as connection:
        if connection.scalar(select(exists().select_from(tables.exams))):
            raise ConflictError(
                f"{database} already holds exams, which a restore would lose. Move its folder "
                "away first, or restore into another with --home."
            )
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as copy:
            _require_whole(copy, path)
            with closing(sqlite3.connect(file)) as target:
                copy.backup(target)
    except sqlite3.Error as error:
        raise InputError(f"Can't restore {path} ({error}). Is it a whole backup?") from error
    with database.transaction() as connection:
        upgrade(connection, str(database))
        connection.execute(tables.workers.delete())


def _require_whole(copy: sqlite3.Connection, path: Path) -> None:
    if copy.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
        raise InputError(f"{path} is damaged. Restore another backup.")
    (revision,) = copy.execute("SELECT max(version_num) FROM alembic_version").fetchone()
    if revision not in known_revisions():
        raise InputError(f"{path} is from a newer release. Upgrade Pictomark first.")


def _require_embedded(database: Database, tool: str) -> Path:
    if database.file is None:
        raise InputError(f"This command is for the embedded database. For PostgreSQL, use {tool}.")
    return database.file
