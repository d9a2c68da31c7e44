"""Every table. Any change needs a migration in `migrations/versions`."""

from workers.store import access_tables, delivery_tables, lti_tables, tables
from workers.store.columns import metadata

__all__ = ["access_tables", "delivery_tables", "lti_tables", "metadata", "tables"]
