"""Sending results back to platforms, from an outbox that is written with the results."""
