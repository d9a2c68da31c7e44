"""Requests to the addresses that an administrator registered. Nothing else is ever fetched."""

from collections.abc import Mapping
from typing import NamedTuple

import urllib3

from pictomark.errors import ServiceError
from pictomark.exams.delivery.dispatcher import AT_ONCE

TIMEOUT = urllib3.Timeout(connect=4, read=15)
MAX_REPLY_BYTES = 1_000_000
# With no retries it follows no redirect either, which could lead anywhere.
_POOLS = urllib3.PoolManager(num_pools=100, maxsize=AT_ONCE, timeout=TIMEOUT, retries=False)


class Reply(NamedTuple):
    status: int
    headers: urllib3.HTTPHeaderDict
    body: bytes  # Cut at the request's `most_bytes`.

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300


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
        reply = _POOLS.request(method, url, body=body, headers=sent, preload_content=False)
        try:
            content = reply.read(most_bytes)
        finally:
            reply.close()  # Of no effect on a connection that was read to its end.
            reply.release_conn()
    except urllib3.exceptions.HTTPError as error:
        raise ServiceError(f"No answer came ({type(error).__name__}).") from None
    return Reply(reply.status, reply.headers, content)
