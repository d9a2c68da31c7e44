"""The console's cookies: a secret, and a line of news or a new link for the next page."""

import hmac
from urllib.parse import quote, unquote, urlsplit

from starlette.requests import Request
from starlette.responses import Response

from pictomark.server.console import ROOT

SECRET, NEWS, LINK = "pictomark", "pictomark-news", "pictomark-link"
LONGEST_VALUE = 300


class Cookies:
    def __init__(self, public_url: str) -> None:
        address = urlsplit(public_url)
        self._secure = address.scheme == "https"
        # Browsers send a host's cookies to all its ports, where another Pictomark may listen.
        port = address.netloc.rpartition(":")[2]
        self._prefix, self._suffix = "__Host-" * self._secure, f"-{port}" * port.isdigit()

    def read(self, http: Request, name: str) -> str:
        return unquote(http.cookies.get(self.full_name(name), ""))

    def write(self, reply: Response, name: str, value: str) -> None:
        """It lasts until the browser closes. No value deletes it."""
        reply.set_cookie(
            self.full_name(name),
            quote(value[:LONGEST_VALUE], safe="", errors="replace"),
            max_age=None if value else 0,
            path="/" if self._secure else ROOT,
            secure=self._secure,
            httponly=True,
            samesite="lax",
        )

    def full_name(self, name: str) -> str:
        return f"{self._prefix}{name}{self._suffix}"


def form_token(secret: str) -> str:
    """Another site can read neither the cookie nor a page, so it can't put this in a form."""
    return hmac.digest(secret.encode(errors="replace"), b"form", "sha256").hex()
