"""A text index, verdicts that are undone in place, and a bucket for responses that lack a mark."""

import sqlalchemy as sa
from alembic import op

from pictomark.db.dialects import TypedText
from pictomark.db.search_terms import terms_of

revision = "0.6"
down_revision = "0.5"

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
ROWS_AT_A_TIME = 2_000

_FTS5 = (
    "CREATE VIRTUAL TABLE search_index USING fts5(terms, content=search_terms, "
    "content_rowid=response_id, tokenize=ascii, detail=none, columnsize=0)",
    "INSERT INTO search_index (search_index) VALUES ('rebuild')",
    "CREATE TRIGGER search_index_delete AFTER DELETE ON search_terms BEGIN "
    "INSERT INTO search_index (search_index, rowid, terms) "
    "VALUES ('delete', old.response_id, old.terms); END",
    # The terms of deleted rows stay until the index is merged.
    "CREATE TRIGGER search_index_purge AFTER DELETE ON exams BEGIN "
    "INSERT INTO search_index (search_index) VALUES ('optimize'); END",
)
# Every search reads the whole list of pending entries, so that is kept short.
_GIN = (
    "CREATE INDEX search_index ON search_terms "
    "USING gin (array_to_tsvector(string_to_array(terms, ' '))) "
    "WITH (gin_pending_list_limit = 512)",
)
_UNMARKED = """
    FROM listings JOIN current_results USING (response_id)
    JOIN results ON results.id = result_id
    WHERE bucket LIKE 'unscorable%' AND record NOT LIKE '%"code"\\:"blank"%'
"""
_RECOUNT = f"""
    INSERT INTO counts (exam_id, facet, value, prompt_id, by_workers, responses, flagged)
    SELECT exam_id, 'bucket', bucket || :suffix, prompt_id, false, :sign * count(*),
        :sign * sum(CASE WHEN decision IN ('off_topic', 'review') THEN 1 ELSE 0 END)
    {_UNMARKED} GROUP BY exam_id, bucket, prompt_id
    ON CONFLICT (exam_id, facet, value, prompt_id, by_workers) DO UPDATE SET
        responses = counts.responses + excluded.responses,
        flagged = counts.flagged + excluded.flagged
"""


def upgrade() -> None:
    op.add_column("exams", sa.Column("live_calibration", sa.Text()))
    op.add_column("links", sa.Column("made_by", ID))
    op.add_column("overrides", sa.Column("undone_at", sa.Double()))
    op.add_column("overrides", sa.Column("first_mark", sa.Double()))
    op.add_column("overrides", sa.Column("first_calibration", sa.Text()))
    op.create_table(
        "replies",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("status", sa.Integer(), nullable=False),
        sa.Column("page", sa.LargeBinary(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_replies"),
    )
    _undo_in_place()
    op.drop_column("overrides", "restores")
    _list_the_unmarked()
    _index_the_texts()


def _undo_in_place() -> None:
    """An undo used to copy the earlier verdict, under the name of whoever undid the later one."""
    connection = op.get_bind()
    copies = "SELECT id, response_id, restores, made_at FROM overrides WHERE restores IS NOT NULL"
    for copy in connection.execute(sa.text(f"{copies} ORDER BY id")).mappings().all():
        for statement in (
            "UPDATE overrides SET undone_at = :made_at WHERE response_id = :response_id "
            "AND id > :restores AND id < :id AND undone_at IS NULL",
            "UPDATE current_results SET override_id = :restores "
            "WHERE response_id = :response_id AND override_id = :id",
            "DELETE FROM overrides WHERE id = :id",
        ):
            connection.execute(sa.text(statement), dict(copy))


def _list_the_unmarked() -> None:
    connection = op.get_bind()
    for suffix, sign in ("", -1), ("+unmarked", 1):
        connection.execute(sa.text(_RECOUNT), {"suffix": suffix, "sign": sign})
    op.execute(
        "UPDATE listings SET bucket = bucket || '+unmarked' "
        f"WHERE response_id IN (SELECT listings.response_id {_UNMARKED})"
    )


def _index_the_texts() -> None:
    table = op.create_table(
        "search_terms",
        sa.Column("response_id", ID, autoincrement=False, nullable=False),
        sa.Column("terms", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["response_id"],
            ["current_results.response_id"],
            name="fk_search_terms_response_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("response_id", name="pk_search_terms"),
    )
    connection, after = op.get_bind(), 0
    read = sa.text(
        "SELECT id, exam_id, text, candidate, other_columns FROM responses "
        "JOIN current_results ON response_id = id WHERE id > :after ORDER BY id LIMIT :size"
    ).columns(text=TypedText)
    while rows := connection.execute(read, {"after": after, "size": ROWS_AT_A_TIME}).all():
        found = [{"response_id": id_, "terms": terms_of(*rest)} for id_, *rest in rows]
        connection.execute(table.insert(), found)
        after = rows[-1].id
    for statement in _FTS5 if connection.dialect.name == "sqlite" else _GIN:
        op.execute(statement)
