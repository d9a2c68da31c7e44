"""The examiners' console: pages that the server renders, and a little JavaScript."""

ROOT = "/console"


def link_to(address: str, secret: str) -> str:
    """A one-time link, for a server at that address."""
    return f"{address.rstrip('/')}{ROOT}/welcome/{secret}"
