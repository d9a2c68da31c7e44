"""Each kind of result file."""
