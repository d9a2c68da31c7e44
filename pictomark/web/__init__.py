"""The HTTP server of `pictomark serve`."""
