"""Errands for the workers. A fitting has one, in place of its server's sign of life."""

import sqlalchemy as sa
from alembic import op

revision = "0.3"
down_revision = "0.2"

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "errands",
        sa.Column("id", ID, nullable=False),
        sa.Column("exam_id", ID, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("input", sa.Text(), nullable=False),
        sa.Column("output", sa.Text()),
        sa.Column("failure", sa.Text()),
        sa.Column("worker", sa.Text()),
        sa.Column("leased_until", sa.Double(), server_default="0", nullable=False),
        sa.Column("attempts", sa.Integer(), server_default="0", nullable=False),
        sa.Column("expires_at", sa.Double()),
        sa.ForeignKeyConstraint(
            ["exam_id"], ["exams.id"], name="fk_errands_exam_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_errands"),
        sqlite_autoincrement=True,
    )
    # In place: to copy the table, SQLite would drop the old one, and every proposal with it.
    op.add_column("fittings", sa.Column("errand_id", ID))
    op.drop_column("fittings", "alive_until")
