"""What both networks' trainers share. Needs the `train` extra."""
