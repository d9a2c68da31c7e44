"""Who may use the console and the API, and how they prove it."""
