import os
import shutil
import subprocess
from contextlib import closing
from itertools import product
from pathlib import Path

import pytest
import redis
import torch
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from encoders.lexicon import RESERVED, Lexicon
from pictomark import Scorer
from pictomark.demo import PICTURES
from scoring.settings import ScoringSettings
from tests.support import COMMAND, SUBJECTS, eventually, free_port, unavailable, write_csv
from workers.database import Database
from workers.settings import QueueSettings

hypothesis_settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def shared_home(tmp_path_factory):
    """Keeps the tests away from a developer's own data, and encodes each picture once."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("PICTOMARK_") and name != "PICTOMARK_ENCODER_DIR":
                patch.delenv(name)
        folder = tmp_path_factory.mktemp("home")
        (folder / "cache").mkdir()
        patch.setenv("PICTOMARK_HOME", str(folder))
        yield folder


@pytest.fixture(autouse=True)
def home(shared_home, tmp_path, monkeypatch):
    folder = tmp_path / "data folder"
    folder.mkdir()
    (folder / "cache").symlink_to(shared_home / "cache")
    monkeypatch.setenv("PICTOMARK_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def scorer(shared_home):
    return Scorer(ScoringSettings(home=shared_home))


@pytest.fixture(scope="session")
def every_word_scorer(shared_home):
    return Scorer(ScoringSettings(home=shared_home, word_threshold=0, second_reader=False))


@pytest.fixture
def lexicon():
    torch.manual_seed(0)
    return Lexicon([*RESERVED, *"abcdefgh"], torch.randn(10, 6), torch.randn(6, 12))


@pytest.fixture
def material(tmp_path):
    """Model-written captions for the demo's pictures, and one row that must not be learnt from."""
    rows = [
        (prompt, f"{article} {noun} is {place}.", "train")
        for prompt, nouns in SUBJECTS.items()
        for article, noun, place in product(("A", "The"), nouns, ("here", "in a room", "indoors"))
    ]
    rows = [*rows * 17, ("cat", "A zebra zebra zebra.", "test")]
    header = ("response_id", "prompt_id", "text", "split")
    path = write_csv(tmp_path / "captions.csv", [(n, *row) for n, row in enumerate(rows)], header)
    return path, "--pictures", shutil.copytree(PICTURES, tmp_path / "pictures")


@pytest.fixture(scope="session")
def sails():
    folder = Path(__file__).parents[2] / "shared/data/sails"
    if not folder.is_dir():
        unavailable("the SAILS set isn't in ../shared/data")
    return folder


@pytest.fixture
def database():
    with closing(Database(QueueSettings.resolve())) as opened:
        yield opened


@pytest.fixture
def spawn(tmp_path):
    """Start a process whose output goes to `process.log`. It ends with the test."""
    processes = []

    def start(*command):
        log = tmp_path / f"process-{len(processes)}.log"
        with log.open("w") as stream:
            process = subprocess.Popen(map(str, command), stdout=stream, stderr=stream)
        process.log = log
        processes.append(process)
        return process

    yield start
    for process in reversed(processes):
        process.kill()
        process.wait()


@pytest.fixture
def start_worker(spawn):
    def start(*arguments):
        worker = spawn(*COMMAND, *(arguments or ["worker"]))
        eventually(lambda: "Worker ready" in worker.log.read_text() or worker.poll() is not None)
        assert worker.poll() is None, worker.log.read_text()
        return worker

    return start


@pytest.fixture
def start_redis(spawn, monkeypatch, tmp_path):
    """Point the settings at a port of our own, and give a function that starts Redis on it."""
    if not shutil.which("redis-server"):
        unavailable("redis-server isn't installed")
    port = free_port()
    monkeypatch.setenv("PICTOMARK_BROKER_URL", f"redis://127.0.0.1:{port}/0")
    with redis.Redis("127.0.0.1", port) as client:

        def start():
            options = ("--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", tmp_path)
            server = spawn("redis-server", *options)
            eventually(lambda: "Ready to accept" in server.log.read_text())
            return client

        yield start
