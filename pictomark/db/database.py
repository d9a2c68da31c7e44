"""Opening the database, and bringing its tables up to this release."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, Self

from filelock import FileLock
from sqlalchemy import URL, Connection, Engine, create_engine, event, inspect, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError

from pictomark.db.dialects import is_sqlite
from pictomark.db.trial_write import refusal_in
from pictomark.errors import ServiceError
from pictomark.settings import QueueSettings

REVISION = "0.9"
_POOL = {"pool_size": 10, "max_overflow": 20}  # Three servers fit PostgreSQL's default of 100.
BUSY_MILLISECONDS = 120_000  # How long SQLite waits for another writer.
OPENING_BYTES = 65_536  # Even to read, SQLite writes an index beside the database.
MIGRATION_LOCK = 0x7069_6374  # Any number that no other program uses.
# Without these, a machine that loses power keeps its locks, and its peers wait, for hours.
_POSTGRESQL_OPTIONS = {"connect_timeout": "10", "keepalives_idle": "30", "client_encoding": "utf8"}
# Our tables grow a thousandfold in minutes, which makes a stored plan or a table scan a poor bet.
_POSTGRESQL_SESSION = """
    SET idle_in_transaction_session_timeout = '2min'; SET plan_cache_mode = force_custom_plan;
    SET enable_seqscan = off; SET enable_mergejoin = off; SET random_page_cost = 1.1; SET jit = off
"""


class Database:
    def __init__(self, settings: QueueSettings) -> None:
        """An embedded database on a full or read-only disk opens for reading only."""
        url = _url(settings)
        self.file = Path(url.database or "") if url.get_backend_name() == "sqlite" else None
        self.read_only_because = _refusal(self.file) if self.file else None
        self.engine = _engine(
            _reading_url(self.file) if self.file and self.read_only_because else url
        )
        try:
            self._migrate()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.engine.dispose()

    def transaction(self) -> AbstractContextManager[Connection]:
        """For writing. On SQLite, writers take turns from their first statement."""
        self.require_writable()
        return self._connection("BEGIN IMMEDIATE")

    def require_writable(self) -> None:
        if self.read_only_because:
            raise ServiceError(self.cant_write(self.read_only_because))

    def cant_write(self, cause: str) -> str:
        return (
            f"Can't write to the database {self}: {cause}. Nothing new is stored until it has "
            "room and permission."
        )

    def reading(self) -> AbstractContextManager[Connection]:
        return self._connection("BEGIN")

    def outside_transactions(self) -> AbstractContextManager[Connection]:
        """For the statements that SQLite allows in none."""
        return self._connection("")

    @contextmanager
    def _connection(self, begin: str) -> Iterator[Connection]:
        try:
            with self.engine.begin() as connection:
                if is_sqlite(connection):
                    connection.exec_driver_sql(begin)
                yield connection
        except PoolTimeoutError:
            raise ServiceError(f"The database {self} is too busy to reply.") from None
        except (DBAPIError, self.engine.dialect.loaded_dbapi.Error) as error:
            # Later lines can quote the row.
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            raise ServiceError(f"Can't use the database {self}: {cause}.") from None

    def __str__(self) -> str:
        return str(self.file or self.engine.url.set(query={}))  # A query may hold a password.

    def _migrate(self) -> None:
        # Processes often meet a new database at the same moment, and only one can turn on its WAL.
        if self.file and not self.read_only_because:
            with FileLock(f"{self.file}.lock"), self.outside_transactions() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL").all()
        with self.reading() as connection:
            if revision_of(connection) == REVISION:
                return
        if self.read_only_because:
            raise ServiceError(
                f"The database {self} isn't in this release's format, and can't be changed: "
                f"{self.read_only_because}. Copy its whole folder to a disk that you can write to."
            )
        from pictomark.db.migrations import upgrade

        with self.transaction() as connection:
            if not self.file:
                connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({MIGRATION_LOCK})")
            upgrade(connection, str(self))


def revision_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def _url(settings: QueueSettings) -> URL:
    if not settings.database_url:
        return URL.create(
            "sqlite", database=f"{settings.private_folder('database')}/pictomark.sqlite"
        )
    try:
        url = make_url(settings.database_url)
    except (ArgumentError, ValueError):
        url = URL.create("unknown")
    if url.get_backend_name() in ("postgres", "postgresql"):
        options = {**_POSTGRESQL_OPTIONS, **url.query}
        return url.set(drivername="postgresql+psycopg", query=options)
    if url.get_backend_name() != "sqlite":
        raise ServiceError(
            "PICTOMARK_DATABASE_URL should look like postgresql://user:password@host/pictomark "
            "or sqlite:///exams.sqlite."
        )
    if url.database in (None, "", ":memory:"):
        raise ServiceError("A database in memory would lose every response. Name a file.")
    file = Path(url.database or "").absolute()
    try:
        if not file.exists():
            file.touch(mode=0o600)
    except OSError as error:
        raise ServiceError(f"Can't create the database {file}: {error.strerror}.") from error
    return URL.create("sqlite", database=str(file))


def _refusal(file: Path) -> str | None:
    if file.exists() and not os.access(file, os.W_OK):
        return "It is read-only"
    return refusal_in(file.parent, OPENING_BYTES)


def _reading_url(file: Path) -> URL:
    """With no write-ahead log, nobody has the file open, and it holds everything."""
    options = {"uri": "true", "mode": "ro"}
    if not Path(f"{file}-wal").exists():
        options["immutable"] = "1"
    return URL.create("sqlite", database=file.as_uri(), query=options)


def _engine(url: URL) -> Engine:
    embedded = url.get_backend_name() == "sqlite"
    try:
        # Hidden parameters keep learners' text out of error messages and logs.
        engine = create_engine(url, hide_parameters=True, pool_pre_ping=not embedded, **_POOL)
    except ImportError as error:
        raise ServiceError("PostgreSQL needs a driver: pip install '.[postgres]'.") from error
    event.listen(engine, "connect", _configure_sqlite if embedded else _configure_postgresql)
    return engine


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # The driver would begin transactions too late, or never.
    connection.executescript(
        f"PRAGMA busy_timeout = {BUSY_MILLISECONDS}; PRAGMA synchronous = FULL;"
        "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;"
    )


def _configure_postgresql(connection: Any, _record: object) -> None:
    connection.execute(_POSTGRESQL_SESSION)
    connection.commit()
