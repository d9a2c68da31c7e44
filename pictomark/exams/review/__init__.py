"""Examiners going through an exam's responses, several at a time."""
