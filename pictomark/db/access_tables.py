"""The tables of who may come in. Secrets are kept only as hashes."""

from sqlalchemy import Boolean, Column, Double, Text

from pictomark.db.columns import numbered, required

api_keys = numbered(
    "api_keys",
    required("organisation", Text),
    required("name", Text),
    required("digest", Text, unique=True),
    required("for_metrics", Boolean),
    required("made_at", Double),
    Column("revoked_at", Double),
)
