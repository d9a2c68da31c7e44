"""The long-running side: Celery workers, their supervisor, and the scheduler."""
