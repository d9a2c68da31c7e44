"""What each kind of exam task asks for, and how a response to it is judged."""
