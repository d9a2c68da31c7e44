"""What is learnt from an exam's responses as a whole: its cohort, and the copies among them."""

import sqlalchemy as sa
from alembic import op

revision = "0.8"
down_revision = "0.7"

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
OWNERS = {"exam_id": "exams.id", "response_id": "responses.id", "other_id": "responses.id"}


def upgrade() -> None:
    op.add_column("results", sa.Column("copies", sa.Text(), server_default="", nullable=False))
    _create("cohort_states", ["exam_id"], [], content=sa.Text)
    _create(
        "copy_findings",
        ["response_id"],
        ["exam_id"],
        revision=sa.Integer,
        found=sa.Text,
        in_force=sa.Text,
    )
    _create(
        "copy_matches",
        ["response_id", "other_id"],
        ["other_id", "exam_id"],
        revision=sa.Integer,
        other_revision=sa.Integer,
        overlap=sa.Text,
        listed=sa.Boolean,
    )


def _create(table: str, key: list[str], indexed: list[str], **kinds: type) -> None:
    references = dict.fromkeys(key + indexed)
    op.create_table(
        table,
        *(sa.Column(name, ID, autoincrement=False, nullable=False) for name in references),
        *(sa.Column(name, kind(), nullable=False) for name, kind in kinds.items()),
        *(
            sa.ForeignKeyConstraint([n], [OWNERS[n]], name=f"fk_{table}_{n}", ondelete="CASCADE")
            for n in references
        ),
        sa.PrimaryKeyConstraint(*key, name=f"pk_{table}"),
    )
    for name in indexed:
        op.create_index(f"ix_{table}_{name}", table, [name])
