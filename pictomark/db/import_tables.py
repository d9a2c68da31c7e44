"""The tables of imported files, from which an import can be undone."""

from sqlalchemy import Column, Double, Integer, Text

from pictomark.db.columns import Id, numbered, part_of, required
from pictomark.db.dialects import TypedText

imports = numbered(
    "imports",
    part_of("exam", index=True),
    required("file", TypedText),
    required("author", TypedText),
    required("made_at", Double),
    required("choices", Text),  # JSON: how the console read the file.
    # It added the exam's responses whose ids are above the first of these, up to the second.
    required("after_response", Id),
    required("last_response", Id),
    required("new", Integer),
    required("replaced", Integer),
)

# A response that an import altered, as it was before.
import_changes = numbered(
    "import_changes",
    part_of("import", index=True),
    part_of("response", index=True),
    Column("candidate", Text),
    Column("other_columns", Text),
    Column("revision", Integer),  # Null if its text stayed.
    Column("result_id", Id),
    Column("override_id", Id),
)
