"""Each kind of table file, read as a header and rows of text."""
