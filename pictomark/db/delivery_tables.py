"""The tables of where results go, and of how far each has come."""

from sqlalchemy import BigInteger, Column, Double, Integer, Text, UniqueConstraint

from pictomark.db.columns import index_where, numbered, part_of, required
from pictomark.db.dialects import TypedText

destinations = numbered(
    "destinations",
    required("organisation", Text, index=True),
    part_of("exam", nullable=True),  # Null for all of the organisation's exams.
    required("kind", Text),
    required("address", Text),
    required("settings", Text),  # JSON, with whatever secret the destination needs.
)

# A row stands for a response's latest outcome, so that an older one can never overtake it.
deliveries = numbered(
    "deliveries",
    part_of("destination"),
    part_of("response"),
    Column("route", Text),  # JSON: where in the destination this response belongs.
    Column("note", Text),  # JSON: what its sender wants to remember.
    required("sequence", BigInteger),  # It rises with each change.
    required("event", Text),
    required("changed_at", Double),
    required("stage", Text),
    required("attempts", Integer),
    required("due_at", Double),
    required("leased_until", Double, server_default="0"),
    Column("error", TypedText),
    UniqueConstraint("response_id", "destination_id"),
    index_where("stage <> 'delivered'", "destination_id", "stage", "due_at"),
)
