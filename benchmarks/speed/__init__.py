"""Speed through every interface, beside the peer in the same run."""
