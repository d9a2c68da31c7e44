"""The Celery workers: their batches and leases, their supervisor, and the scheduler."""
