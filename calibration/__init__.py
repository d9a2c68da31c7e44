"""Thresholds, marks and measures."""
