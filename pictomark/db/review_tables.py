"""The tables of examiners' work in progress: uploads, samples and calibrations not yet in force."""

from sqlalchemy import Boolean, Column, Double, Index, Integer, LargeBinary, Table, Text

from pictomark.db.columns import Id, index_where, metadata, numbered, part_of, required
from pictomark.db.dialects import TypedText

uploads = numbered(
    "uploads",
    part_of("exam"),
    required("name", TypedText),
    required("content", LargeBinary),
    required("expires_at", Double, index=True),
)

# The response that each examiner was last handed, so that the next gets another.
attentions = Table(
    "attentions",
    metadata,
    part_of("person", primary_key=True, autoincrement=False),
    part_of("response", index=True),
    required("expires_at", Double),
)

samples = Table(
    "samples",
    metadata,
    part_of("response", primary_key=True, autoincrement=False),
    part_of("exam"),
    required("place", Integer),
    required("at_random", Boolean),
    Index(None, "exam_id", "place"),
)

# What the console asks of the workers. One that has ended has an output or a failure.
errands = numbered(
    "errands",
    part_of("exam"),
    required("kind", Text),
    required("input", Text),  # JSON
    Column("output", Text),  # JSON
    Column("failure", TypedText),
    Column("worker", Text),
    required("leased_until", Double, server_default="0"),
    required("attempts", Integer, server_default="0"),
    Column("expires_at", Double),
)

fittings = numbered(
    "fittings",
    part_of("exam", index=True),
    required("author", Text),
    required("started_at", Double),
    required("stage", Text),
    required("done", Integer, server_default="0"),
    required("total", Integer, server_default="0"),
    Column("problem", TypedText),
    Column("errand_id", Id),  # The errand is deleted soon after it ends.
)

# A fitting gives one for each false-flag rate that its labels can vouch for.
proposals = numbered(
    "proposals",
    part_of("fitting", index=True),
    required("version", Text),
    required("forecast", TypedText),  # JSON
    required("calibration", TypedText),  # JSON
    required("report", LargeBinary),  # HTML, which quotes responses.
)

# The decisions that a run changes, or that a proposal would.
changes = numbered(
    "changes",
    part_of("run", nullable=True),
    part_of("proposal", nullable=True),
    part_of("response", index=True),
    required("was", Text),
    required("becomes", Text),
    index_where("run_id IS NOT NULL", "run_id", "response_id"),
    index_where("proposal_id IS NOT NULL", "proposal_id", "response_id"),
)
