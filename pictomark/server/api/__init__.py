"""The HTTP API for testing platforms."""
