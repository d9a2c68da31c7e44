"""Our requests, against slow receivers and a proxy on loopback."""

import time
from contextlib import contextmanager, suppress
from itertools import takewhile
from socketserver import StreamRequestHandler, ThreadingTCPServer
from threading import Thread

import pytest

from pictomark.errors import ServiceError
from pictomark.server import outgoing, timed_replies
from pictomark.server.outgoing import request

EMPTY = b"HTTP/1.1 204 No Content\r\nConnection: close\r\n\r\n"


@contextmanager
def answering(start, trickle=b""):
    """Yields its port, and the head of each request."""
    heads = []

    class Handler(StreamRequestHandler):
        def handle(self):
            heads.append(b"".join(takewhile(bytes.strip, self.rfile)).decode())
            with suppress(OSError):
                self.wfile.write(start)
                for _ in range(300 * bool(trickle)):
                    self.wfile.write(trickle)
                    time.sleep(0.01)

    with ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server.server_address[1], heads
        finally:
            server.shutdown()


@pytest.mark.parametrize(
    ("start", "trickle"),
    [
        (b"HTTP/1.1 200 OK\r\nSlow: ", b"a"),
        (b"HTTP/1.1 200 OK\r\nContent-Length: 300\r\n\r\n", b"a"),
        (b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n", b"1\r\na\r\n"),
    ],
)
def test_the_time_limit_covers_a_whole_reply(monkeypatch, start, trickle):
    monkeypatch.setattr(timed_replies, "REPLY_SECONDS", 0.1)
    with answering(start, trickle) as (port, _), pytest.raises(ServiceError, match="No complete"):
        request("GET", f"http://127.0.0.1:{port}/", {})


def test_a_proxy_is_used_unless_the_host_is_exempt(monkeypatch):
    refusal = b"HTTP/1.1 403 Forbidden\r\n\r\n"
    with answering(refusal) as (proxy, asked), answering(EMPTY) as (port, reached):
        for name in "https_proxy", "http_proxy":
            monkeypatch.setenv(name, f"http://me:p%40ss@127.0.0.1:{proxy}")
        monkeypatch.setenv("no_proxy", "localhost")
        assert request("GET", f"http://127.0.0.1:{port}/", {}).ok
        monkeypatch.setattr(outgoing, "is_loopback", lambda _: False)
        assert request("GET", f"http://localhost:{port}/", {}).ok
        assert request("GET", f"http://127.0.0.1:{port}/hook", {}).status == 403
        with pytest.raises(ServiceError, match="HTTPS_PROXY") as refused:
            request("GET", f"https://127.0.0.1:{port}/hook", {"Authorization": "Bearer ours"})
    assert [head.split()[:2] for head in asked] == [
        ["GET", f"http://127.0.0.1:{port}/hook"],
        ["CONNECT", f"127.0.0.1:{port}"],
    ]
    assert ("Basic bWU6cEBzcw==" in asked[1], "ours" in asked[1]) == (True, False)
    assert (len(reached), "ss@" in str(refused.value)) == (2, False)
