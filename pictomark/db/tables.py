"""The tables of exams, their responses and results, and the queue.

Times are seconds since the Unix epoch. `name` is always the platform's own id for a thing.
"""

from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
)

from pictomark.db.columns import Id, index_where, metadata, numbered, part_of, required
from pictomark.db.dialects import TypedText

LIVE = 0  # The lane of first results. Any other lane is a run's id.
UNCAPPED = 1_000_000


def _submitted() -> list[Column[Any]]:
    return [
        required("revision", Integer),
        part_of("prompt", index=True),
        required("text", TypedText),
        required("question", TypedText),
        Column("min_words", Integer),
        required("submitted_at", Double),
    ]


model_files = Table(
    "model_files",
    metadata,
    Column("model", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    required("content", LargeBinary),
)

calibrations = Table(
    "calibrations",
    metadata,
    Column("version", Text, primary_key=True),
    required("model", Text),
    required("content", Text),
)

pictures = Table(
    "pictures",
    metadata,
    Column("digest", Text, primary_key=True),
    required("content", LargeBinary),
)

exams = numbered(
    "exams",
    required("organisation", Text),
    required("name", Text),
    required("calibration", ForeignKey("calibrations.version")),
    # While a change of scale waits for its run: that calibration on the scale that still counts.
    Column("live_calibration", Text),
    UniqueConstraint("organisation", "name"),
)

prompts = numbered(
    "prompts",
    part_of("exam"),
    required("name", Text),
    required("picture", ForeignKey("pictures.digest")),
    # For the responses that come without their own.
    required("question", TypedText, server_default=""),
    Column("min_words", Integer),
    required("settings", Text, server_default=""),  # Their version, or empty if nothing is set.
    UniqueConstraint("exam_id", "name"),
)

prompt_settings = Table(
    "prompt_settings",
    metadata,
    part_of("prompt", primary_key=True, autoincrement=False),
    Column("version", Text, primary_key=True),
    required("content", Text),  # JSON
)

# Every calibration that an exam has had and, where there is a prompt, its pictures and settings.
activations = numbered(
    "activations",
    part_of("exam", index=True),
    part_of("prompt", nullable=True, index=True),
    required("version", Text, index=True),
    required("author", TypedText),
    required("undoes", Boolean),  # Whether it came with a rejection or a rollback.
    required("made_at", Double),
    required("kind", Text, server_default="calibration"),
)

# Each holds its latest revision. Within an exam, `id` follows the order of submission.
responses = numbered(
    "responses",
    part_of("exam"),
    required("name", Text),
    Column("candidate", Text),
    Column("other_columns", Text),  # JSON
    Column("shown_picture", Text),  # Its digest, if it was our page that showed it to the writer.
    Column("shown_settings", Text),
    *_submitted(),
    UniqueConstraint("exam_id", "name"),
    Index(None, "exam_id", "id"),
    index_where("candidate IS NOT NULL", "candidate"),
)

earlier_revisions = numbered("earlier_revisions", part_of("response", index=True), *_submitted())

runs = numbered(
    "runs",
    part_of("exam"),
    Column("night", Text),  # Its date, unless it was started by hand.
    required("state", Text, index=True),
    required("calibration", Text),
    required("last_activation", Id),
    required("max_changed", Double),
    required("started_at", Double),
    Column("report", Text),  # JSON
    Column("approved_by", TypedText),
    Column("published_at", Double),
    Column("undone_by", TypedText),
    Column("undone_at", Double),
    UniqueConstraint("exam_id", "night"),
)

nights = Table(
    "nights",
    metadata,
    Column("night", Text, primary_key=True),
    required("started_at", Double, server_default="0"),
)

# No result or override is ever removed. `current_results` says which of them count.
results = numbered(
    "results",
    part_of("response", index=True),
    required("revision", Integer),
    part_of("run", nullable=True),
    Column("replaces", Id),
    required("calibration", Text),
    required("picture", Text),
    required("decision", Text),
    Column("mark", Double),
    required("record", Text),  # JSON
    required("raw_scores", Text),  # JSON
    Column("relevance", Double),
    required("suspects", Integer),  # How many words it flags.
    required("scored_at", Double),
    required("settings", Text, server_default=""),  # The prompt's.
    required("copies", Text, server_default=""),  # What the search for them had found.
    index_where("run_id IS NOT NULL", "run_id", "id"),
)

overrides = numbered(
    "overrides",
    part_of("response", index=True),
    required("revision", Integer),
    Column("decision", Text),  # Null withdraws the override before it.
    Column("mark", Double),
    required("calibration", Text),  # Whose scale the mark is on.
    required("examiner", TypedText),
    required("reason", TypedText),
    required("made_at", Double),
    required("mark_given", Boolean),  # By the examiner, rather than worked out for them.
    Column("origin", Text),  # How the examiner came upon the response, in the console.
    Column("person_id", Id),  # Who may undo it there.
    Column("undone_at", Double),  # By that person.
    # `mark` and `calibration` follow the response's result. Once they have, these are as given.
    Column("first_mark", Double),
    Column("first_calibration", Text),
    index_where("person_id IS NOT NULL", "person_id", "made_at"),
)

# A response has a current result or a live job. The transaction that adds one removes the other.
current_results = Table(
    "current_results",
    metadata,
    part_of("response", primary_key=True, autoincrement=False),
    required("result_id", Id),
    Column("override_id", Id),
)

jobs = Table(
    "jobs",
    metadata,
    part_of("response", primary_key=True, autoincrement=False),
    required("exam_id", Id),
    required("lane", Id),
    required("characters", Integer),
    required("queued_at", Double),
    # Each worker that dies holding it lowers the largest batch that it may join.
    required("cap", Integer, server_default=str(UNCAPPED)),
    required("lone_crashes", Integer, server_default="0"),
    Column("lease", Id),
    Column("failure", TypedText),
    required("priority", Integer, server_default="2"),  # See `exams/queueing.py`.
    Index(None, "exam_id", "lane", "response_id"),
    index_where("lease IS NULL AND failure IS NULL", "exam_id", "lane", "priority", "response_id"),
    index_where("lease IS NOT NULL", "lease"),
    index_where("failure IS NOT NULL", "exam_id", "lane"),
)

leases = numbered("leases", part_of("exam"), required("worker", Text), required("until", Double))

workers = Table(
    "workers",
    metadata,
    Column("name", Text, primary_key=True),
    required("host", Text),
    required("pid", Integer),
    required("device", Text),
    required("started_at", Double),
    required("alive_until", Double),
    Column("problem", TypedText),
)

tallies = Table(
    "tallies", metadata, Column("name", Text, primary_key=True), required("total", Double)
)
