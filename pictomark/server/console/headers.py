"""The headers of every reply. A page may load only the console's own files, and run no other."""

import hashlib
import re
from base64 import b64encode

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

POLICY = "Content-Security-Policy"
_NOTHING = "default-src 'none'; base-uri 'none'; frame-ancestors 'none'; form-action 'self'"
_OUR_OWN = ("script", "style", "img", "media", "connect")
_USUAL = {
    POLICY: "; ".join([_NOTHING, *(f"{kind}-src 'self'" for kind in _OUR_OWN)]),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class SafetyHeaders:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _USUAL.items():
                    headers.setdefault(name, value)
            await send(message)

        await self._app(scope, receive, with_headers)


def policy_for_report(page: bytes) -> dict[str, str]:
    """A calibration's report holds its own pictures and its one style sheet."""
    style = re.search(rb"<style>(.*?)</style>", page, re.DOTALL)
    digest = b64encode(hashlib.sha256(style[1] if style else b"").digest()).decode()
    return {POLICY: f"{_NOTHING}; img-src data:; style-src 'sha256-{digest}'"}
