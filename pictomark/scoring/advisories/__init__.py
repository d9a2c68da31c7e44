"""Reasons why an examiner should look at a response, whatever its relevance."""
