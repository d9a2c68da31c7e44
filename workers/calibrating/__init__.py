"""Calibrating a stored exam from its examiners' verdicts. Nothing here runs a network."""
