"""The command line. Commands import the heavy modules themselves, so that --help is quick."""
