"""Training the VTC network. Needs the `train` extra."""
