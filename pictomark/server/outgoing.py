"""Requests to the addresses that an administrator registered. Nothing else is ever fetched."""

import json
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

import urllib3
from urllib3.exceptions import HTTPError, ProxyError, ReadTimeoutError, SSLError

from pictomark.errors import ServiceError
from pictomark.exams.delivery.destinations import is_loopback
from pictomark.exams.delivery.dispatcher import AT_ONCE
from pictomark.server.timed_replies import REPLY_SECONDS, TIMED_POOLS

TIMEOUT = urllib3.Timeout(connect=4, read=REPLY_SECONDS)
MAX_REPLY_BYTES = 1_000_000
MAX_REASON_LENGTH = 300
# Where Canvas, Moodle, Open edX and OAuth servers put it.
_REASON_KEYS = ("errors", "message", "reason", "detail", "error_description", "error")
_FAULTS: dict[type[HTTPError], str] = {
    ProxyError: "The proxy didn't pass the request on. Check HTTPS_PROXY and NO_PROXY",
    ReadTimeoutError: f"No complete reply came within {REPLY_SECONDS} seconds",
    SSLError: "No secure connection could be made. Check the receiver's certificate",
}


class Reply(NamedTuple):
    status: int
    phrase: str  # After the status. An older Moodle gives its reason there.
    headers: urllib3.HTTPHeaderDict
    body: bytes  # Cut at the request's `most_bytes`.

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def reason(self) -> str:
        """Why it refuses, in its own words. They may quote a learner, so they are never logged."""
        is_page = "html" in self.headers.get("Content-Type", "")
        said: Any = "" if is_page else self.body.decode(errors="replace")
        with suppress(ValueError, RecursionError):
            said = json.loads(said)
        while isinstance(said, dict) and (key := next(filter(said.get, _REASON_KEYS), None)):
            said = said[key]
        words = str(said or self.phrase)[:MAX_REASON_LENGTH]
        return " ".join("".join(each if each.isprintable() else " " for each in words).split())


def request(
    method: str,
    url: str,
    headers: Mapping[str, str],
    body: bytes | None = None,
    most_bytes: int = MAX_REPLY_BYTES,
) -> Reply:
    """An error's message holds no address, which may have a secret in it."""
    sent = {"User-Agent": "Pictomark", **headers}
    try:
        pools = _pools(_proxy_for(url))
        reply = pools.request(method, url, body=body, headers=sent, preload_content=False)
        try:
            content = reply.read(most_bytes)
        finally:
            reply.close()  # Of no effect on a connection that was read to its end.
            reply.release_conn()
    except HTTPError as error:
        fault = _FAULTS.get(type(error), "No reply came")
        raise ServiceError(f"{fault} ({type(error).__name__}).") from None
    return Reply(reply.status, reply.reason or "", reply.headers, content)


def _proxy_for(url: str) -> str | None:
    parts = urlsplit(url)
    if is_loopback(parts.hostname or "") or proxy_bypass(parts.netloc):
        return None
    return getproxies().get(parts.scheme)


@cache
def _pools(proxy: str | None) -> urllib3.PoolManager:
    # With no retries it follows no redirect either, which could lead anywhere.
    options: dict[str, Any] = {"maxsize": AT_ONCE, "timeout": TIMEOUT, "retries": False}
    if proxy:
        address = urllib3.util.parse_url(proxy if "://" in proxy else f"http://{proxy}")
        login = urllib3.make_headers(proxy_basic_auth=address.auth and unquote(address.auth))
        pools: urllib3.PoolManager = urllib3.ProxyManager(
            address.url, 100, proxy_headers=login, **options
        )
    else:
        pools = urllib3.PoolManager(100, **options)
    pools.pool_classes_by_scheme = TIMED_POOLS
    return pools
