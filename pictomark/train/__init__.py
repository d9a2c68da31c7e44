"""From users' files to a model folder."""
