"""Raw scores and buckets are stored by name rather than by position, and get plain names."""

import json
from itertools import product

import sqlalchemy as sa
from alembic import op

revision = "0.2"
down_revision = "0.1"

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
ROWS_AT_A_TIME = 2_000

# Each in the order in which release 0.1 stored it.
RAW_SCORES = ("curves", "score", "guesswork", "estimate", "least_suspicion", "words")
WORD = ("sentence", "start", "end", "suspicion", "suggestions")
DECISIONS = ("on_topic", "review", "off_topic", "unscorable")
BUCKETS = list(map("".join, product(DECISIONS, ("", "+suspect"), ("", "+reviewed"))))


def upgrade() -> None:
    # On PostgreSQL this locks the results, so that nobody adds to the tables that are copied next.
    op.execute("ALTER TABLE results RENAME COLUMN grounds TO raw_scores")
    _name_raw_scores()
    op.execute(
        f"UPDATE counts SET facet = 'bucket', value = {_bucket_name('value')} WHERE facet = 'pile'"
    )
    # SQLite can't rename a constraint or change a column's type, so both tables are made anew.
    _create_current_results()
    op.execute(
        "INSERT INTO current_results SELECT response_id, result_id, override_id FROM standings"
    )
    op.execute(
        "CREATE TABLE named_listings AS SELECT response_id, exam_id, prompt_id, "
        f"{_bucket_name('CAST(pile AS TEXT)')} AS bucket FROM listings"
    )
    op.drop_table("listings")
    op.drop_table("standings")
    _create_listings()
    op.execute("INSERT INTO listings SELECT * FROM named_listings")
    op.drop_table("named_listings")


def _name_raw_scores() -> None:
    connection, after = op.get_bind(), 0
    read = sa.text("SELECT id, raw_scores FROM results WHERE id > :after ORDER BY id LIMIT :size")
    write = sa.text("UPDATE results SET raw_scores = :named WHERE id = :id")
    while rows := connection.execute(read, {"after": after, "size": ROWS_AT_A_TIME}).all():
        connection.execute(write, [{"id": id_, "named": _by_name(old)} for id_, old in rows])
        after = rows[-1].id


def _by_name(stored: str) -> str:
    named = dict(zip(RAW_SCORES, json.loads(stored), strict=True))
    named["words"] = [dict(zip(WORD, word, strict=True)) for word in named["words"]]
    return json.dumps({"format": 1, **named}, separators=(",", ":"))


def _bucket_name(number: str) -> str:
    cases = " ".join(f"WHEN '{at}' THEN '{name}'" for at, name in enumerate(BUCKETS))
    return f"CASE {number} {cases} END"


def _create_current_results() -> None:
    op.create_table(
        "current_results",
        sa.Column("response_id", ID, autoincrement=False, nullable=False),
        sa.Column("result_id", ID, nullable=False),
        sa.Column("override_id", ID),
        sa.ForeignKeyConstraint(
            ["response_id"],
            ["responses.id"],
            name="fk_current_results_response_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("response_id", name="pk_current_results"),
    )


def _create_listings() -> None:
    op.create_table(
        "listings",
        sa.Column("response_id", ID, autoincrement=False, nullable=False),
        sa.Column("exam_id", ID, nullable=False),
        sa.Column("prompt_id", ID, nullable=False),
        sa.Column("bucket", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["response_id"],
            ["current_results.response_id"],
            name="fk_listings_response_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("response_id", name="pk_listings"),
    )
    for owner in "exam_id", "prompt_id":
        op.create_index(
            f"ix_listings_{owner}_bucket_response_id", "listings", [owner, "bucket", "response_id"]
        )
