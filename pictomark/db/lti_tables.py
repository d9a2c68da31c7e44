"""The table of LTI launches that have been used. It holds nothing about a learner."""

from sqlalchemy import Column, Double, Table, Text

from pictomark.db.columns import metadata, required

lti_nonces = Table(
    "lti_nonces",
    metadata,
    Column("nonce", Text, primary_key=True),
    required("spent_at", Double, index=True),
)
