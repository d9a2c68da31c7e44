"""Real servers and Pictomark services on this machine's loopback, for tests and benchmarks."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, TypeVar

import redis

PICTOMARK = [sys.executable, "-m", "pictomark"]
Found = TypeVar("Found")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def eventually(condition: Callable[[], Found], seconds: float = 120) -> Found:
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting after {seconds} seconds.")
        time.sleep(0.02)
    return outcome


class Service:
    """A process, with any that it starts. It can be killed and started again."""

    def __init__(
        self, command: list[Any], ready: str, log: Path, env: Mapping[str, str] | None = None
    ) -> None:
        self._command, self._ready, self.log, self._env = list(map(str, command)), ready, log, env
        self.start()

    def start(self) -> None:
        with self.log.open("a") as stream:
            self._before = self.output().count(self._ready)
            self.process = subprocess.Popen(
                self._command, stdout=stream, stderr=stream, env=self._env, start_new_session=True
            )

    def wait_until_ready(self, times: int = 1) -> None:
        eventually(
            lambda: (
                self.output().count(self._ready) >= self._before + times
                or self.process.poll() is not None
            )
        )
        if self.process.poll() is not None:
            raise RuntimeError(self.output())

    def output(self) -> str:
        return self.log.read_text()

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


class Redis(Service):
    def __init__(self, folder: Path, port: int, *more: object) -> None:
        self.url = f"redis://127.0.0.1:{port}/0"
        options = ["--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", folder, *more]
        super().__init__(["redis-server", *options], "Ready to accept", folder / "redis.log")
        self.wait_until_ready()

    def client(self) -> redis.Redis:
        return redis.Redis.from_url(self.url)


def postgres_programs() -> Path | None:
    on_path = shutil.which("initdb")
    found = [Path(on_path)] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    return found[-1].resolve().parent if found else None


class Postgres:
    def __init__(self, *, durable: bool = True) -> None:
        self.programs = postgres_programs() or Path()
        self._folder, self._port = Path(mkdtemp(prefix="pictomark-postgres-")), free_port()
        self._user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
        if self._user:
            shutil.chown(self._folder, self._user)
        self._options = f"-p {self._port} -h 127.0.0.1 -k '' -c fsync={'on' if durable else 'off'}"
        self._run("initdb", "-U", "pictomark", "-A", "trust", "-E", "UTF8", "--no-sync")
        self.start()

    def url(self, database: str) -> str:
        return f"postgresql://pictomark@127.0.0.1:{self._port}/{database}"

    def create(self, database: str, template: str = "template0") -> str:
        self.execute(f"CREATE DATABASE {database} TEMPLATE {template} STRATEGY FILE_COPY")
        return self.url(database)

    def execute(self, statement: str, database: str = "postgres") -> None:
        import psycopg  # The other helpers serve a machine that lacks it.

        with psycopg.connect(self.url(database), autocommit=True) as connection:
            connection.execute(statement.encode())

    def start(self) -> None:
        self._run("pg_ctl", "start", "-w", "-l", f"{self._folder}/log", "-o", self._options)

    def crash(self) -> None:
        """With no checkpoint, so that it must recover from its log."""
        self._run("pg_ctl", "stop", "-w", "-m", "immediate")

    def remove(self) -> None:
        with suppress(subprocess.CalledProcessError):
            self.crash()
        shutil.rmtree(self._folder)

    def _run(self, program: str, *arguments: str) -> None:
        command = [str(self.programs / program), "-D", f"{self._folder}/data", *arguments]
        subprocess.run(command, check=True, capture_output=True, user=self._user, cwd=self._folder)
