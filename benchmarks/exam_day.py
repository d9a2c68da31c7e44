"""A deployment to test: PostgreSQL, Redis and two workers, or `pictomark serve` alone."""

import csv
import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from sqlalchemy import select

from benchmarks.servers import PICTOMARK, Postgres, Redis, Service, eventually, free_port
from pictomark.db.database import Database
from pictomark.db.tables import leases, workers
from pictomark.demo import PICTURES
from pictomark.exams.exam import Exam
from pictomark.scoring.results import Response
from pictomark.settings import DEFAULT_ORGANISATION, QueueSettings, ScoringSettings

EXAM = "exam day"
LEASE_SECONDS = 3


def repeated(answers: Sequence[Response], count: int) -> list[Response]:
    return [
        Response(f"r{number}", each.prompt_id, each.text)
        for number, each in zip(range(count), cycle(answers))
    ]


def write_responses(path: Path, responses: Sequence[Response]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as stream:
        rows = [(each.response_id, each.prompt_id, each.text) for each in responses]
        csv.writer(stream).writerows([("response_id", "prompt_id", "text"), *rows])
    return path


@dataclass
class Deployment:
    folder: Path
    env: dict[str, str]
    database: Database
    services: list[Service]
    postgres: Postgres | None
    redis: Redis | None
    pictures: Path

    def submitting(self, file: Path) -> "subprocess.Popen[bytes]":
        command = [
            *PICTOMARK,
            "submit",
            str(file),
            "--pictures",
            str(self.pictures),
            "--exam",
            EXAM,
        ]
        return subprocess.Popen(command, env=self.env, stderr=subprocess.DEVNULL)

    def submit(self, file: Path) -> None:
        """As a platform would: again and again, until it is acknowledged."""
        eventually(lambda: self.submitting(file).wait() == 0)

    def processes(self) -> dict[int, Service]:
        """The living children of our own services, by process id."""
        parents = [(each, psutil.Process(each.process.pid)) for each in self.services]
        return {child.pid: each for each, parent in parents for child in parent.children()}

    def busy_worker(self) -> int:
        """The process id of one that holds a batch, as soon as any does."""

        def holder() -> int:
            holds = workers.c.name.in_(select(leases.c.worker))
            with self.database.reading() as connection:
                holders = connection.scalars(select(workers.c.pid).where(holds)).all()
            return min(self.processes().keys() & holders, default=0)

        return eventually(holder)

    def wait_until_scored(self) -> Exam:
        exam = Exam.named(self.database, DEFAULT_ORGANISATION, EXAM)
        eventually(lambda: not exam.waiting(), 3_600)
        return exam


@contextmanager
def deployed(
    on_servers: bool, pictures: Path = PICTURES, serving_on: int = 0
) -> Iterator[Deployment]:
    """Given a port, it is one `serve` there, even on servers."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="pictomark-exam-day-")))
        chosen = {"LEASE_SECONDS": str(LEASE_SECONDS), "DATABASE_URL": "", "BROKER_URL": ""}
        postgres = redis = None
        if on_servers:
            stack.callback((postgres := Postgres()).remove)
            stack.callback((redis := Redis(folder, free_port())).kill)
            chosen |= {"DATABASE_URL": postgres.create("exams"), "BROKER_URL": redis.url}

        def environment(machine: str) -> dict[str, str]:
            (folder / machine).mkdir()
            (cache := ScoringSettings.resolve().cache_folder).mkdir(parents=True, exist_ok=True)
            (folder / machine / "cache").symlink_to(cache)
            own = chosen | {"HOME": str(folder / machine)}
            return os.environ | {f"PICTOMARK_{name}": value for name, value in own.items()}

        env = environment("platform")
        plans = [(["serve", "--port", str(serving_on)], env)]
        if on_servers and not serving_on:
            plans = [(["worker"], environment(machine)) for machine in ("first", "second")]
        services = []
        for number, (arguments, its_env) in enumerate(plans):
            log = folder / f"service-{number}.log"
            services.append(Service([*PICTOMARK, *arguments], "Worker ready", log, its_env))
            stack.callback(services[-1].kill)
        for service in services:
            service.wait_until_ready()
        settings = QueueSettings(home=folder / "platform", database_url=chosen["DATABASE_URL"])
        database = stack.enter_context(Database(settings))
        yield Deployment(folder, env, database, services, postgres, redis, pictures)
