import sys
import uuid
from contextlib import closing
from pathlib import Path
from threading import Thread

import pytest
import urllib3

from benchmarks.servers import Service, free_port
from pictomark.server.context import AppContext
from tests.edx.xqueue_stand_in import XQueue


class Lms:
    """One queue of the real edx-submissions, whose problems are worth five points."""

    def __init__(self, url):
        self.url, self.queue = url, f"queue & {uuid.uuid4()}"

    def __call__(self, action, *arguments):
        return urllib3.request("POST", f"{self.url}/lms/{action}", json=arguments).json()

    def submit(self, text, prompt="cat", learner="anon-1", problem="p"):
        return self("submit", self.queue, text, prompt, learner, problem)

    def state(self, number):
        found = self("look", number)
        return found["status"], found["points"]

    def let_leases_lapse(self):
        self("let_leases_lapse", self.queue)


@pytest.fixture(scope="session")
def submissions_url(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("lms"), free_port()
    program = Path(__file__).with_name("submissions_server.py")
    server = Service([sys.executable, program, folder, port], "Serving", folder / "log")
    try:
        server.wait_until_ready()
        yield f"http://127.0.0.1:{port}"
    finally:
        server.kill()


@pytest.fixture
def lms(submissions_url):
    return Lms(submissions_url)


@pytest.fixture
def xqueue():
    with XQueue() as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def backend(request):
    """SQLite alone, except where a test asks for both."""
    request.getfixturevalue(f"on_{getattr(request, 'param', 'sqlite')}")


@pytest.fixture
def context(desk):
    with closing(AppContext(desk.database, desk.settings)) as opened:
        yield opened
