"""The text index: FTS5 on SQLite, and GIN on PostgreSQL.

Workers add a response with its first result, so a submission doesn't wait for it. It leaves with
that result, after a revision or an erasure.
"""

from collections.abc import Callable, Collection, Sequence

from sqlalchemy import (
    ColumnElement,
    Connection,
    cast,
    column,
    delete,
    func,
    insert,
    select,
    table,
    text,
)
from sqlalchemy.dialects.postgresql import TSQUERY

from pictomark.db.dialects import among, insert_many, is_sqlite
from pictomark.db.search_terms import terms_of
from pictomark.db.stats_tables import search_terms
from pictomark.db.tables import current_results, responses

NEARBY = 200
Wanted = Callable[[ColumnElement[int]], ColumnElement[bool]]  # A condition on a response's id.
_fts = table("search_index", column("rowid"), column("terms"), column("search_index"))


def add_to_index(connection: Connection, ids: Collection[int]) -> None:
    stored = select(*responses.c["id", "exam_id", "text", "candidate", "other_columns"])
    found = connection.execute(stored.where(among(connection, responses.c.id, ids))).all()
    rows = ((id_, terms_of(*rest)) for id_, *rest in found)
    insert_many(connection, search_terms, search_terms.c.keys(), rows)
    if is_sqlite(connection):  # A trigger would write to the index once for each row.
        new = select(search_terms).where(among(connection, search_terms.c.response_id, ids))
        connection.execute(insert(_fts).from_select(["rowid", "terms"], new))


def reindex(connection: Connection, ids: Collection[int]) -> None:
    """After their candidate or other columns have changed."""
    connection.execute(
        delete(search_terms).where(among(connection, search_terms.c.response_id, ids))
    )
    scored = select(current_results.c.response_id).where(
        among(connection, current_results.c.response_id, ids)
    )
    add_to_index(connection, connection.scalars(scored).all())


def purge_index(connection: Connection) -> None:
    """SQLite keeps the terms of deleted rows until the index is merged."""
    if is_sqlite(connection):
        connection.execute(insert(_fts).values(search_index="optimize"))


def holding(
    connection: Connection,
    terms: Sequence[str],
    wanted: Wanted,
    after: int,
    size: int,
    *,
    whole: bool,
) -> list[int]:
    """The next responses that have all the terms or, unless `whole`, terms that begin so."""

    def first(id_: ColumnElement[int], *conditions: ColumnElement[bool]) -> list[int]:
        later = select(id_).where(id_ > after, *conditions, wanted(id_))
        return list(connection.scalars(later.order_by(id_).limit(size)))

    if not terms:
        return []
    if is_sqlite(connection):
        asked = " ".join(f'"{term}"' + "*" * (not whole) for term in terms)
        return first(_fts.c.rowid, _fts.c.search_index.match(asked))
    query = cast(" & ".join(f"'{term}'" + ":*" * (not whole) for term in terms), TSQUERY)

    def matches(stored: ColumnElement[str]) -> ColumnElement[bool]:
        vector = func.array_to_tsvector(func.string_to_array(stored, text("' '")))
        return vector.bool_op("@@")(query)

    # GIN can only give every match at once, so a common word is sought in the next rows first.
    rest = select(search_terms).where(search_terms.c.response_id > after)
    near = rest.order_by(search_terms.c.response_id).limit(NEARBY).subquery()
    if len(found := first(near.c.response_id, matches(near.c.terms))) == size:
        return found
    every = select(search_terms.c.response_id).where(matches(search_terms.c.terms)).cte()
    return first(every.prefix_with("MATERIALIZED").c.response_id)
