"""Finding the responses that candidates have copied from each other, or built on one template."""
