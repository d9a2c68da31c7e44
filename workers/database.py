"""Opening the database, and bringing its tables up to this release."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from filelock import FileLock
from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import ArgumentError, DBAPIError

from encoders.errors import ServiceError
from workers.settings import QueueSettings


class Database:
    def __init__(self, settings: QueueSettings) -> None:
        folder = settings.private_folder("database")
        url = settings.database_url or URL.create("sqlite", database=f"{folder}/pictomark.sqlite")
        try:
            # Hidden parameters keep learners' text out of error messages and logs.
            self.engine = create_engine(url, hide_parameters=True, pool_pre_ping=True)
        except ImportError as error:
            raise ServiceError(f"That database needs a driver: install {error.name}.") from error
        except (ArgumentError, ValueError):
            raise ServiceError(
                "PICTOMARK_DATABASE_URL should be an SQLAlchemy URL, like sqlite:///exams.sqlite."
            ) from None
        if self.engine.name == "sqlite":
            if self.engine.url.database in (None, "", ":memory:"):
                raise ServiceError("A database in memory would lose every response. Name a file.")
            event.listen(self.engine, "connect", _configure_sqlite)
        # A worker and a submission often meet a new database at the same moment.
        with FileLock(folder / "migration.lock"):
            self._migrate()

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        try:
            with self.engine.begin() as connection:
                yield connection
        except DBAPIError as error:
            cause = str(error.orig).partition("\n")[0]  # Later lines can quote the row.
            raise ServiceError(f"Can't use the database {self.engine.url}: {cause}.") from None

    def close(self) -> None:
        self.engine.dispose()

    def _migrate(self) -> None:
        with self.transaction() as connection:
            if self.engine.name == "sqlite":
                # The driver opens no transaction for DDL, and half a migration must not stay.
                connection.exec_driver_sql("BEGIN")
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", "workers:migrations")
            try:
                command.upgrade(config, "head")
            except CommandError as error:
                raise ServiceError(
                    f"The database {self.engine.url} belongs to a newer release or to another "
                    "program. Upgrade Pictomark, or name another database."
                ) from error


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.executescript(
        "PRAGMA busy_timeout = 60000; PRAGMA journal_mode = WAL;"
        "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"
    )
