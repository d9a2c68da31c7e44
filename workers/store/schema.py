"""Every table. Any change needs a migration in `migrations/versions`."""

from workers.store import (
    access_tables,
    census_tables,
    delivery_tables,
    examining_tables,
    lti_tables,
    people_tables,
    tables,
)
from workers.store.columns import metadata

__all__ = [
    "access_tables",
    "census_tables",
    "delivery_tables",
    "examining_tables",
    "lti_tables",
    "metadata",
    "people_tables",
    "tables",
]
