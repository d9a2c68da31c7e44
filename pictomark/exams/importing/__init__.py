"""Importing a file into an exam that may already hold some of it."""
