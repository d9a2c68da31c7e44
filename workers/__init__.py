"""The durable side: the database, the Celery app and batching."""
