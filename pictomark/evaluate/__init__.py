"""Measuring a model on a set of responses."""
