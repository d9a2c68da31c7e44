"""Alembic's migrations, which every command runs when it opens an older database."""

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from sqlalchemy import Connection

from pictomark.db.database import revision_of
from pictomark.errors import ServiceError


def known_revisions() -> list[str]:
    """The newest first."""
    return [each.revision for each in ScriptDirectory.from_config(_config()).walk_revisions()]


def upgrade(connection: Connection, database: str) -> None:
    if revision_of(connection) not in (None, *known_revisions()):
        raise ServiceError(
            f"The database {database} belongs to a newer release or to another program. "
            "Upgrade Pictomark, or name another database."
        )
    command.upgrade(_config(connection), "head")


def _config(connection: Connection | None = None) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "pictomark.db:migrations")
    return config
