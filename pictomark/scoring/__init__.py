"""One pure `Scorer`: pictures and texts in, results out."""
