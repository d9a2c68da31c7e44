"""Marks by candidate and by prompt, and the files that gradebooks import."""
