"""What a good response mentions, and how much of that a response covers."""
