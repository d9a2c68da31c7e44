"""The database's tables. Every change needs a migration in `migrations/versions`.

Times are seconds since the Unix epoch. `name` is always the platform's own id for a thing.
"""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    text,
)
from sqlalchemy.schema import SchemaItem

from workers.store.dialects import TypedText

LIVE = 0  # The lane of first results. Any other lane is a run's id.
UNCAPPED = 1_000_000

# SQLite migrations can alter only the constraints that have names.
metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)
Id = BigInteger().with_variant(Integer, "sqlite")


def _numbered(name: str, *items: SchemaItem) -> Table:
    """A table whose ids rise, and are never used again after an erasure."""
    return Table(
        name, metadata, Column("id", Id, primary_key=True), *items, sqlite_autoincrement=True
    )


def _required(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def _part_of(table: str, nullable: bool = False, **options: Any) -> Column[int]:
    """A reference to the row whose erasure takes this one with it."""
    key = ForeignKey(f"{table}s.id", ondelete="CASCADE")
    return Column(f"{table}_id", Id, key, nullable=nullable, **options)


def _index_where(condition: str, *columns: str) -> Index:
    return Index(None, *columns, sqlite_where=text(condition), postgresql_where=text(condition))


def _submitted() -> list[Column[Any]]:
    return [
        _required("revision", Integer),
        _part_of("prompt", index=True),
        _required("text", TypedText),
        _required("question", TypedText),
        Column("min_words", Integer),
        _required("submitted_at", Double),
    ]


model_files = Table(
    "model_files",
    metadata,
    Column("model", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    _required("content", LargeBinary),
)

calibrations = Table(
    "calibrations",
    metadata,
    Column("version", Text, primary_key=True),
    _required("model", Text),
    _required("content", Text),
)

pictures = Table(
    "pictures",
    metadata,
    Column("digest", Text, primary_key=True),
    _required("content", LargeBinary),
)

exams = _numbered(
    "exams",
    _required("name", Text, unique=True),
    _required("calibration", ForeignKey("calibrations.version")),
)

prompts = _numbered(
    "prompts",
    _part_of("exam"),
    _required("name", Text),
    _required("picture", ForeignKey("pictures.digest")),
    UniqueConstraint("exam_id", "name"),
)

# Every calibration that an exam has had and, where there is a prompt, every picture.
activations = _numbered(
    "activations",
    _part_of("exam", index=True),
    _part_of("prompt", nullable=True, index=True),
    _required("version", Text, index=True),
    _required("author", TypedText),
    _required("made_at", Double),
)

# Each holds its latest revision. Within an exam, `id` follows the order of submission.
responses = _numbered(
    "responses",
    _part_of("exam"),
    _required("name", Text),
    Column("candidate", Text),
    Column("other_columns", Text),  # JSON
    *_submitted(),
    UniqueConstraint("exam_id", "name"),
    Index(None, "exam_id", "id"),
    _index_where("candidate IS NOT NULL", "candidate"),
)

earlier_revisions = _numbered("earlier_revisions", _part_of("response", index=True), *_submitted())

runs = _numbered(
    "runs",
    _part_of("exam"),
    Column("night", Text),  # Its date, unless it was started by hand.
    _required("state", Text, index=True),
    _required("calibration", Text),
    _required("last_activation", Id),
    _required("max_changed", Double),
    _required("started_at", Double),
    Column("report", Text),  # JSON
    Column("approved_by", TypedText),
    Column("published_at", Double),
    Column("undone_by", TypedText),
    Column("undone_at", Double),
    UniqueConstraint("exam_id", "night"),
)

nights = Table("nights", metadata, Column("night", Text, primary_key=True))

# Results and overrides are only ever added. `standings` says which of them count.
results = _numbered(
    "results",
    _part_of("response", index=True),
    _required("revision", Integer),
    _part_of("run", nullable=True),
    Column("replaces", Id),
    _required("calibration", Text),
    _required("picture", Text),
    _required("decision", Text),
    Column("mark", Double),
    _required("record", Text),  # JSON
    _required("grounds", Text),  # JSON
    _required("scored_at", Double),
    _index_where("run_id IS NOT NULL", "run_id", "id"),
)

overrides = _numbered(
    "overrides",
    _part_of("response", index=True),
    _required("revision", Integer),
    Column("decision", Text),  # Null withdraws the override before it.
    Column("mark", Double),
    _required("calibration", Text),  # Whose scale the mark is on.
    _required("examiner", TypedText),
    _required("reason", TypedText),
    _required("made_at", Double),
)

# A response has a standing or a live job. The transaction that adds one removes the other.
standings = Table(
    "standings",
    metadata,
    _part_of("response", primary_key=True, autoincrement=False),
    _required("result_id", Id),
    Column("override_id", Id),
)

jobs = Table(
    "jobs",
    metadata,
    _part_of("response", primary_key=True, autoincrement=False),
    _required("exam_id", Id),
    _required("lane", Id),
    _required("characters", Integer),
    _required("queued_at", Double),
    # Each worker that dies holding it lowers the largest batch that it may join.
    _required("cap", Integer, server_default=str(UNCAPPED)),
    _required("lone_crashes", Integer, server_default="0"),
    Column("lease", Id),
    Column("failure", TypedText),
    Index(None, "exam_id", "lane", "response_id"),
    _index_where("lease IS NULL AND failure IS NULL", "lane", "response_id"),
    _index_where("lease IS NOT NULL", "lease"),
)

leases = _numbered(
    "leases", _part_of("exam"), _required("worker", Text), _required("until", Double)
)

workers = Table(
    "workers",
    metadata,
    Column("name", Text, primary_key=True),
    _required("host", Text),
    _required("pid", Integer),
    _required("device", Text),
    _required("started_at", Double),
    _required("alive_until", Double),
    Column("problem", TypedText),
)

tallies = Table(
    "tallies", metadata, Column("name", Text, primary_key=True), _required("total", Double)
)
