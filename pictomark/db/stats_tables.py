"""The tables that let a page about an exam cost the same whatever the exam's size."""

from sqlalchemy import Boolean, Column, ForeignKey, Index, Integer, Table, Text

from pictomark.db.columns import Id, metadata, part_of, required


def _of_scored_response() -> Column[int]:
    key = ForeignKey("current_results.response_id", ondelete="CASCADE")
    return Column("response_id", Id, key, primary_key=True, autoincrement=False)


# Each database indexes the terms in its own way. Only the migration declares that `search_index`.
search_terms = Table("search_terms", metadata, _of_scored_response(), required("terms", Text))

# Each scored response, under the bucket in which an examiner would look for it.
listings = Table(
    "listings",
    metadata,
    _of_scored_response(),
    required("exam_id", Id),
    required("prompt_id", Id),
    required("bucket", Text),
    Index(None, "exam_id", "bucket", "response_id"),
    Index(None, "prompt_id", "bucket", "response_id"),
)

# A count is the sum of two rows. Workers have their own, so that a long submission holds none up.
counts = Table(
    "counts",
    metadata,
    part_of("exam", primary_key=True),
    Column("facet", Text, primary_key=True),
    Column("value", Text, primary_key=True),
    Column("prompt_id", Id, primary_key=True),
    Column("by_workers", Boolean, primary_key=True),
    required("responses", Integer),
    required("flagged", Integer),  # By the model, whatever examiners said.
)
