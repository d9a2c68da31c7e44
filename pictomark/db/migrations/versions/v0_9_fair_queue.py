"""A job has a priority, and a night records when it was started."""

from datetime import UTC, datetime

import sqlalchemy as sa
from alembic import op

revision = "0.9"
down_revision = "0.8"

FREE = sa.text("lease IS NULL AND failure IS NULL")


def upgrade() -> None:
    op.add_column("jobs", sa.Column("priority", sa.Integer(), server_default="2", nullable=False))
    op.drop_index("ix_jobs_lane_response_id", "jobs")
    op.create_index(
        "ix_jobs_exam_id_lane_priority_response_id",
        "jobs",
        ["exam_id", "lane", "priority", "response_id"],
        sqlite_where=FREE,
        postgresql_where=FREE,
    )
    op.add_column(
        "nights", sa.Column("started_at", sa.Double(), server_default="0", nullable=False)
    )
    connection = op.get_bind()
    for night in connection.scalars(sa.text("SELECT night FROM nights")).all():
        at = datetime.fromisoformat(night).replace(tzinfo=UTC).timestamp()
        dated = sa.text("UPDATE nights SET started_at = :at WHERE night = :night")
        connection.execute(dated, {"at": at, "night": night})
