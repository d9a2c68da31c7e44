"""Counts and lists of an exam's responses, kept true by the transactions that change them."""
