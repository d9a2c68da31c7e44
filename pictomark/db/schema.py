"""Every table. Any change needs a migration in `migrations/versions`."""

from pictomark.db import (
    access_tables,
    cohort_tables,
    delivery_tables,
    import_tables,
    lti_tables,
    people_tables,
    review_tables,
    stats_tables,
    tables,
)
from pictomark.db.columns import metadata

__all__ = [
    "access_tables",
    "cohort_tables",
    "delivery_tables",
    "import_tables",
    "lti_tables",
    "metadata",
    "people_tables",
    "review_tables",
    "stats_tables",
    "tables",
]
