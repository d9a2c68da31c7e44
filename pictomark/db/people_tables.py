"""The tables of who may use the console. Passwords, links and cookies are kept only as hashes."""

from sqlalchemy import Column, Double, Integer, LargeBinary, Table, Text, UniqueConstraint

from pictomark.db.columns import Id, metadata, numbered, part_of, required

persons = numbered(
    "persons",
    required("organisation", Text),
    required("name", Text),
    required("login", Text),  # The name, whatever its case and spacing.
    required("role", Text),
    Column("password", Text),  # Null until they have used their link.
    UniqueConstraint("organisation", "login"),
)

links = Table(
    "links",
    metadata,
    Column("digest", Text, primary_key=True),
    required("organisation", Text),
    part_of("person", nullable=True),  # Null for the first administrator, who has no name yet.
    required("expires_at", Double),
    Column("made_by", Id),  # The administrator, unless it came from a command.
)

sessions = Table(
    "sessions",
    metadata,
    Column("digest", Text, primary_key=True),
    part_of("person", index=True),
    required("expires_at", Double),
)

attempts = Table(
    "attempts",
    metadata,
    Column("digest", Text, primary_key=True),  # Of the name tried, or of the address.
    required("failures", Integer),
    required("expires_at", Double),
)

# The page that answers a form, for the moment until the browser fetches it.
replies = Table(
    "replies",
    metadata,
    Column("digest", Text, primary_key=True),
    required("status", Integer),
    required("page", LargeBinary),
    required("expires_at", Double),
)
