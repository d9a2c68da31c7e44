"""Text to sentences, words and vectors; pictures to features."""
