"""Exams, prompts, pictures, responses, jobs and results."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def upgrade() -> None:
    _create("exams", sa.Column("name", sa.Text, nullable=False), unique=("name",))
    op.create_table(
        "pictures",
        sa.Column("digest", sa.String(64)),
        sa.Column("content", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_pictures"),
    )
    _create(
        "prompts",
        _reference("prompts", "exam_id", "exams.id"),
        sa.Column("name", sa.Text, nullable=False),
        _reference("prompts", "picture_digest", "pictures.digest", sa.String(64)),
        unique=("exam_id", "name"),
    )
    _create(
        "responses",
        _reference("responses", "exam_id", "exams.id"),
        sa.Column("name", sa.Text, nullable=False),
        _reference("responses", "prompt_id", "prompts.id"),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("question", sa.Text, nullable=False),
        sa.Column("submitted_at", sa.Double, nullable=False),
        unique=("exam_id", "name"),
    )
    op.create_index("ix_responses_exam_id_id", "responses", ["exam_id", "id"])
    op.create_table(
        "jobs",
        _reference("jobs", "response_id", "responses.id"),
        sa.Column("lease", sa.String(32)),
        sa.Column("leased_until", sa.Double, nullable=False),
        sa.Column("failure", sa.Text),
        sa.PrimaryKeyConstraint("response_id", name="pk_jobs"),
    )
    op.create_index("ix_jobs_lease", "jobs", ["lease"])
    _create(
        "results",
        _reference("results", "response_id", "responses.id"),
        sa.Column("record", sa.Text, nullable=False),
        sa.Column("scored_at", sa.Double, nullable=False),
        unique=("response_id",),
    )


def _create(table: str, *columns: sa.schema.SchemaItem, unique: tuple[str, ...]) -> None:
    op.create_table(
        table,
        sa.Column("id", sa.Integer),
        *columns,
        sa.PrimaryKeyConstraint("id", name=f"pk_{table}"),
        sa.UniqueConstraint(*unique, name=f"uq_{table}_{'_'.join(unique)}"),
    )


def _reference(
    table: str, column: str, target: str, kind: sa.String | None = None
) -> sa.schema.SchemaItem:
    key = sa.ForeignKey(target, name=f"fk_{table}_{column}")
    return sa.Column(column, kind or sa.Integer, key, nullable=False)
