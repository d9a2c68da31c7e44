"""Calibrating an exam, from a file of labels or from its examiners' verdicts."""
