"""The console as in production: two servers, a worker, PostgreSQL, Redis and a proxy with TLS."""

import re
import ssl
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle
from threading import Thread

import pytest
import urllib3
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from playwright.sync_api import expect

from benchmarks.servers import eventually, free_port
from tests.console.visitors import PASSWORD
from tests.queueing import Desk, one_of_each

_NOT_PASSED_ON = {"connection", "content-length", "transfer-encoding"}


@pytest.fixture
def certificate(tmp_path):
    """Self-signed, in one file with its key."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=localhost")
    made = x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + timedelta(days=1))
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    (file := tmp_path / "proxy.pem").write_bytes(
        secret + made.sign(key, hashes.SHA256()).public_bytes(pem)
    )
    return file


@contextmanager
def proxy(certificate, ports):
    """It sends each request to the next server, under that server's own host name."""
    turns, pool = cycle(ports), urllib3.PoolManager(retries=False)

    class Handler(BaseHTTPRequestHandler):
        def forward(self):
            headers = {name: value for name, value in self.headers.items() if name != "Host"}
            headers |= {"X-Forwarded-Proto": "https", "X-Forwarded-For": "192.0.2.1"}
            body = self.rfile.read(int(self.headers.get("Content-Length", 0))) or None
            url = f"http://127.0.0.1:{next(turns)}{self.path}"
            reply = pool.urlopen(self.command, url, body=body, headers=headers, redirect=False)
            self.send_response_only(reply.status)
            for name, value in reply.headers.iteritems():
                if name.lower() not in _NOT_PASSED_ON:
                    self.send_header(name, value)
            self.send_header("Content-Length", str(len(reply.data)))
            self.end_headers()
            self.wfile.write(reply.data)

        do_GET = do_POST = forward

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate)
    with pool, ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = tls.wrap_socket(server.socket, True, do_handshake_on_connect=False)
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"https://localhost:{server.server_port}"
        finally:
            server.shutdown()


def test_from_the_first_link_to_an_approved_scale(
    on_postgresql, database, scorer, redis, certificate, start_service, browser, monkeypatch
):
    desk, ports = Desk(database, scorer), [free_port(), free_port()]
    desk.score(one_of_each())
    with proxy(certificate, ports) as url, browser.new_context(ignore_https_errors=True) as context:
        monkeypatch.setenv("PICTOMARK_PUBLIC_URL", url)
        monkeypatch.setenv("PICTOMARK_SECOND_READER", "false")
        server, _ = (
            start_service("serve", "--no-worker", "--port", port, ready="/welcome/")
            for port in ports
        )
        start_service("worker")
        page, asked = context.new_page(), []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(eventually(lambda: re.search(r"(https\S+/welcome/\S+)\n", server.output()))[1])

        def send(button, **fields):
            for name, value in fields.items():
                page.locator(f"[name={name}]").last.fill(value)
            with page.expect_navigation():
                page.get_by_role("button", name=button).click()

        send("Open the console", name="Examiner A", password=PASSWORD, repeated=PASSWORD)
        [cookie] = context.cookies()
        assert (cookie["name"][:7], cookie["secure"], cookie["httpOnly"]) == ("__Host-", True, True)

        page.goto(f"{url}/console/exams/1/review?q=DOG")
        page.get_by_role("link", name="A dog is").click()
        send("On topic", mark="9")  # One server refuses it, and the other shows why.
        expect(page.get_by_role("alert")).to_contain_text("from 0 to 5")
        assert page.locator("img.picture").evaluate("it => it.naturalWidth") > 0
        page.locator("[name=mark]").fill("3")
        with page.expect_navigation():
            page.get_by_role("button", name="On topic").press("Enter")

        page.goto(f"{url}/console/exams/1/set-up")
        send("Set the scale", highest="20")
        expect(page.get_by_text("Waits for approval")).to_be_visible(timeout=120_000)
        assert desk.records()["doubt"]["mark"] == 3
        send("Approve")
        assert desk.records()["doubt"]["mark"] == 12

        page.goto(f"{url}/console/people")
        send("Invite", name="Examiner B")
        assert page.locator("#link").input_value().startswith(f"{url}/console/welcome/")
        page.reload()
        assert (page.locator("#link").count(), page.get_by_role("alert").count()) == (0, 0)
        assert all(each.startswith(url) for each in asked)
