"""The parts from which the tables are declared."""

from typing import Any

from sqlalchemy import BigInteger, Column, ForeignKey, Index, Integer, MetaData, Table, text
from sqlalchemy.schema import SchemaItem

# SQLite migrations can alter only the constraints that have names.
metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)
Id = BigInteger().with_variant(Integer, "sqlite")


def numbered(name: str, *items: SchemaItem) -> Table:
    """A table whose ids rise, and are never used again after an erasure."""
    return Table(
        name, metadata, Column("id", Id, primary_key=True), *items, sqlite_autoincrement=True
    )


def required(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def part_of(thing: str, nullable: bool = False, **options: Any) -> Column[int]:
    """A reference to the row whose erasure takes this one with it."""
    key = ForeignKey(f"{thing}s.id", ondelete="CASCADE")
    return Column(f"{thing}_id", Id, key, nullable=nullable, **options)


def index_where(condition: str, *columns: str) -> Index:
    return Index(None, *columns, sqlite_where=text(condition), postgresql_where=text(condition))
