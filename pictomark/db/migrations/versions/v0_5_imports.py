"""A record of each imported file, so that it can be undone."""

import sqlalchemy as sa
from alembic import op

revision = "0.5"
down_revision = "0.4"

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    _create(
        "imports",
        ["exam"],
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("file", "author")),
        sa.Column("made_at", sa.Double(), nullable=False),
        sa.Column("choices", sa.Text(), nullable=False),
        *(sa.Column(name, ID, nullable=False) for name in ("after_response", "last_response")),
        *(sa.Column(name, sa.Integer(), nullable=False) for name in ("new", "replaced")),
    )
    _create(
        "import_changes",
        ["import", "response"],
        *(sa.Column(name, sa.Text()) for name in ("candidate", "other_columns")),
        sa.Column("revision", sa.Integer()),
        *(sa.Column(name, ID) for name in ("result_id", "override_id")),
    )


def _create(table: str, owners: list[str], *columns: sa.schema.SchemaItem) -> None:
    op.create_table(
        table,
        sa.Column("id", ID, nullable=False),
        *(sa.Column(f"{owner}_id", ID, nullable=False) for owner in owners),
        *columns,
        *(
            sa.ForeignKeyConstraint(
                [f"{owner}_id"], [f"{owner}s.id"], name=f"fk_{table}_{owner}_id", ondelete="CASCADE"
            )
            for owner in owners
        ),
        sa.PrimaryKeyConstraint("id", name=f"pk_{table}"),
        sqlite_autoincrement=True,
    )
    for owner in owners:
        op.create_index(f"ix_{table}_{owner}_id", table, [f"{owner}_id"])
