"""Fixtures for the real databases, brokers and worker processes."""

import shutil
import uuid

import pytest

from benchmarks.servers import PICTOMARK, Postgres, Redis, Service, free_port, postgres_programs
from pictomark.db.database import Database
from pictomark.exams.artifacts import ArtifactStore
from pictomark.settings import QueueSettings
from tests.queueing import Desk
from tests.serving import Site
from tests.support import unavailable


def with_shipped_model(url):
    """Copying this database is quicker than storing the model in each test."""
    settings = QueueSettings(database_url=url)
    with Database(settings) as database:
        artifacts = ArtifactStore(database, settings)
        artifacts.store(artifacts.read(None, None))


@pytest.fixture(scope="session")
def postgres(shared_home):
    if not postgres_programs():
        unavailable("PostgreSQL isn't installed")
    server = Postgres(durable=False)
    try:
        with_shipped_model(server.create("prepared"))
        yield server
    finally:
        server.remove()


@pytest.fixture(scope="session")
def prepared_sqlite(tmp_path_factory, shared_home):
    file = tmp_path_factory.mktemp("prepared") / "pictomark.sqlite"
    with_shipped_model(f"sqlite:///{file}")
    return file


@pytest.fixture
def on_sqlite(prepared_sqlite, home):
    folder = QueueSettings.resolve().private_folder("database")
    shutil.copy(prepared_sqlite, folder)
    yield
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def on_postgresql(postgres, monkeypatch):
    name = f"test_{uuid.uuid4().hex}"
    monkeypatch.setenv("PICTOMARK_DATABASE_URL", postgres.create(name, "prepared"))
    yield name
    postgres.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(params=["sqlite", "postgresql"])
def backend(request):
    request.getfixturevalue(f"on_{request.param}")
    return request.param


@pytest.fixture
def database(home):
    """On whichever backend the test named before it."""
    with Database(QueueSettings.resolve()) as opened:
        yield opened


@pytest.fixture
def desk(backend, database, scorer):
    return Desk(database, scorer)


@pytest.fixture
def embedded_desk(on_sqlite, database, scorer):
    return Desk(database, scorer)


@pytest.fixture
def start_service(tmp_path):
    """Start `pictomark` with these arguments. It ends with the test."""
    services = []

    def start(*arguments, ready="Worker ready"):
        log = tmp_path / f"service-{len(services)}.log"
        services.append(Service([*PICTOMARK, *(arguments or ["worker"])], ready, log))
        services[-1].wait_until_ready()
        return services[-1]

    yield start
    for service in services:
        service.kill()


@pytest.fixture
def redis(monkeypatch, tmp_path):
    if not shutil.which("redis-server"):
        unavailable("redis-server isn't installed")
    server = Redis(tmp_path, free_port())
    monkeypatch.setenv("PICTOMARK_BROKER_URL", server.url)
    yield server
    server.kill()


@pytest.fixture
def site(desk):
    """The real server in this process. The test does the scoring, with `site.desk`."""
    with Site.running(desk) as running:
        yield running


@pytest.fixture
def embedded_site(embedded_desk):
    with Site.running(embedded_desk) as running:
        yield running
