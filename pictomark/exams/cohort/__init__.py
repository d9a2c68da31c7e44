"""What a stored exam learns from its responses as a whole, and how that is taken back."""
