"""A pull grader for Open edX, on the old XQueue service and on edx-submissions."""
