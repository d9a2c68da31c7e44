"""Bringing stored results up to date with their exam's model, calibration and pictures."""
