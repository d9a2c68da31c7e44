"""Running totals for monitoring, which no restart or erasure lowers."""

from collections.abc import Mapping

from sqlalchemy import Connection

from pictomark.db.dialects import upsert
from pictomark.db.tables import tallies


def add_to_tallies(connection: Connection, amounts: Mapping[str, float]) -> None:
    """Call it last: every worker needs these rows. Their fixed order rules out a deadlock."""
    add = upsert(connection, tallies)
    sums = {"total": tallies.c.total + add.excluded.total}
    rows = [{"name": name, "total": amounts[name]} for name in sorted(amounts)]
    connection.execute(add.on_conflict_do_update(index_elements=["name"], set_=sums), rows)
