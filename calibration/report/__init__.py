"""The report that comes with an exam's calibration."""
