"""The tables of what is learnt from an exam's responses as a whole. None holds any text."""

from sqlalchemy import Boolean, Column, ForeignKey, Integer, Table, Text

from pictomark.db.columns import Id, metadata, part_of, required

cohort_states = Table(
    "cohort_states",
    metadata,
    part_of("exam", primary_key=True, autoincrement=False),
    required("content", Text),  # JSON
)

# Each counts only while its response is at that revision.
copy_findings = Table(
    "copy_findings",
    metadata,
    part_of("response", primary_key=True, autoincrement=False),
    part_of("exam", index=True),
    required("revision", Integer),
    required("found", Text),  # The label from the last search.
    required("in_force", Text),  # The same, unless a person undid the run that brought it.
)

copy_matches = Table(
    "copy_matches",
    metadata,
    part_of("response", primary_key=True, autoincrement=False),
    Column(
        "other_id", Id, ForeignKey("responses.id", ondelete="CASCADE"), primary_key=True, index=True
    ),
    part_of("exam", index=True),
    required("revision", Integer),
    required("other_revision", Integer),
    required("overlap", Text),
    required("listed", Boolean),  # In the list of all the exam's pairs.
)
