"""A response can name the picture that its writer was shown."""

import sqlalchemy as sa
from alembic import op

revision = "0.7"
down_revision = "0.6"


def upgrade() -> None:
    for name in "shown_picture", "shown_settings":
        op.add_column("responses", sa.Column(name, sa.Text(), nullable=True))
