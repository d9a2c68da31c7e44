"""The few things that SQLite and PostgreSQL do differently."""

import json
import re
import time
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from sqlalchemy import (
    ARRAY,
    ColumnElement,
    Connection,
    Dialect,
    Row,
    Select,
    Table,
    Text,
    TypeDecorator,
    any_,
    func,
    literal,
    select,
)
from sqlalchemy.dialects import postgresql, sqlite

from pictomark.settings import MAX_LEASE_SECONDS

CLOCK_SLACK_SECONDS = 300  # A statement can see what was written after its `now` was read.
AnyRow = Row[*tuple[Any, ...]]
AnySelect = Select[*tuple[Any, ...]]

# PostgreSQL can't hold a NUL, nor either database half a surrogate pair. U+FDD0 is no character.
_UNSTORABLE = re.compile("[\0\ud800-\udfff\ufdd0]")
_ESCAPED = re.compile("\ufdd0([0-9a-f]{4})")


class TypedText(TypeDecorator[str]):
    """Text that comes back exactly as a person sent it."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and _UNSTORABLE.sub(lambda found: f"\ufdd0{ord(found[0]):04x}", value)

    def process_result_value(self, value: str | None, dialect: Dialect) -> str | None:
        return value and _ESCAPED.sub(lambda found: chr(int(found[1], 16)), value)


def is_sqlite(connection: Connection) -> bool:
    return connection.dialect.name == "sqlite"


def clock(connection: Connection) -> float:
    """The database's own time, on which machines with different clocks can agree."""
    if is_sqlite(connection):
        return time.time()
    return float(
        connection.exec_driver_sql("SELECT extract(epoch FROM clock_timestamp())").one()[0]
    )


def unexpired(until: ColumnElement[float], now: float) -> ColumnElement[bool]:
    """A time further off than any lease was set while the clock was ahead, and counts as past."""
    return until.between(now, now + MAX_LEASE_SECONDS + CLOCK_SLACK_SECONDS)


def among(
    connection: Connection, column: ColumnElement[Any], values: Collection[Any]
) -> ColumnElement[bool]:
    """IN, for any number of values, as one parameter."""
    if is_sqlite(connection):
        return column.in_(select(func.json_each(json.dumps(list(values))).table_valued("value")))
    return column == any_(literal(list(values), ARRAY(column.type)))


def upsert(connection: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that can say what to do on a conflict."""
    return sqlite.insert(table) if is_sqlite(connection) else postgresql.insert(table)


def insert_many(
    connection: Connection, table: Table, names: Sequence[str], rows: Iterable[Sequence[Any]]
) -> None:
    """Several times as fast as SQLAlchemy's own bulk insert."""
    typed = [at for at, name in enumerate(names) if isinstance(table.c[name].type, TypedText)]
    escape, prepared = TypedText().process_bind_param, list(map(list, rows))
    for at in typed:
        for row in prepared:
            row[at] = escape(row[at], connection.dialect)
    target = f"{table.name} ({', '.join(names)})"
    cursor: Any = connection.connection.cursor()
    if is_sqlite(connection):
        cursor.executemany(f"INSERT INTO {target} VALUES ({', '.join('?' * len(names))})", prepared)
    else:
        with cursor.copy(f"COPY {target} FROM STDIN") as copy:
            for row in prepared:
                copy.write_row(row)
    cursor.close()
