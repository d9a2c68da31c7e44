"""A prompt has versioned settings, and its model answers become part of them."""

import hashlib
import json
from collections import defaultdict

import sqlalchemy as sa
from alembic import op

from pictomark.db.dialects import TypedText

revision = "0.4"
down_revision = "0.3"

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
# The results were scored while the prompt had these model answers, so they don't become stale.
_MOVE = (
    "INSERT INTO prompt_settings VALUES (:prompt, :version, :content)",
    "UPDATE prompts SET settings = :version WHERE id = :prompt",
    "UPDATE results SET settings = :version "
    "WHERE response_id IN (SELECT id FROM responses WHERE prompt_id = :prompt)",
    "UPDATE counts SET value = value || ' ' || :version "
    "WHERE facet = 'versions' AND prompt_id = :prompt",
)


def upgrade() -> None:
    op.create_table(
        "prompt_settings",
        sa.Column("prompt_id", ID, autoincrement=False, nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("content", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["prompt_id"], ["prompts.id"], name="fk_prompt_settings_prompt_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("prompt_id", "version", name="pk_prompt_settings"),
    )
    for table in "prompts", "results":
        op.add_column(table, sa.Column("settings", sa.Text(), server_default="", nullable=False))
    op.add_column(
        "activations", sa.Column("kind", sa.Text(), server_default="calibration", nullable=False)
    )
    op.execute("UPDATE activations SET kind = 'picture' WHERE prompt_id IS NOT NULL")
    _move_model_answers()
    op.drop_table("model_answers")


def _move_model_answers() -> None:
    connection, by_prompt = op.get_bind(), defaultdict(list)
    stored = sa.text("SELECT prompt_id, text FROM model_answers ORDER BY id")
    for prompt, text in connection.execute(stored.columns(text=TypedText)):
        by_prompt[prompt].append(text.encode(errors="replace").decode())
    for prompt, texts in by_prompt.items():
        settings = {"model_answers": texts}
        named = json.dumps(settings, separators=(",", ":"), ensure_ascii=False)
        row = {"prompt": prompt, "version": hashlib.sha256(named.encode()).hexdigest()[:12]}
        row["content"] = json.dumps({"format": 1, **settings})
        for statement in _MOVE:
            connection.execute(sa.text(statement), row)
