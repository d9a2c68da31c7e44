"""What the queue's steps cost as the store grows, and a worker's memory as it works."""

import argparse
import json
import time
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil

from benchmarks import exam_day
from benchmarks.made_up import made_up_answers
from benchmarks.memory import peak_megabytes
from benchmarks.peer import seconds
from benchmarks.servers import Postgres
from pictomark.db.database import Database
from pictomark.demo import PICTURES
from pictomark.encoders.pictures import Picture
from pictomark.entries import Entry
from pictomark.exams.activation import activate
from pictomark.exams.artifacts import ArtifactStore
from pictomark.exams.outcomes import page_of_progress
from pictomark.exams.rescoring.runs import start_run
from pictomark.exams.submission import add_responses, store_submission
from pictomark.scoring.results import Response
from pictomark.settings import QueueSettings
from pictomark.workers.batches import BatchScorer
from pictomark.workers.jobs import Claim, JobQueue, Scored
from pictomark.workers.loop import WorkerLoop

SMALL, AT_ONCE, PAGE, TRIALS = 10_000, 10_000, 100, 15


class Store:
    """One exam, filled through the real queue. Each distinct text meets the networks once."""

    def __init__(self, database: Database, settings: QueueSettings) -> None:
        self._settings, self.size = settings, 0
        self._artifacts = ArtifactStore(database, settings)
        self._queue = JobQueue(database, settings, "benchmark")
        self._batches = BatchScorer(self._artifacts, AT_ONCE)
        self._answers = made_up_answers(500)
        self._known: dict[tuple[str, str], Scored | str] = {}
        pictures = {path.stem: Picture.read(path) for path in PICTURES.iterdir()}
        self.exam = store_submission(self._artifacts, settings.organisation, "x", [], pictures).exam

    def submit(self, count: int) -> None:
        numbers, answers = range(self.size, self.size + count), self._answers
        chosen = ((f"r{number}", answers[number % len(answers)]) for number in numbers)
        entries = [Entry(Response(name, each.prompt_id, each.text)) for name, each in chosen]
        self.size += add_responses(self.exam, entries).new

    def fill(self, size: int) -> None:
        while self.size < size:
            self.submit(min(AT_ONCE, size - self.size))
            while claim := self._queue.claim(AT_ONCE):
                self._finish(claim)

    def claim_seconds(self) -> float:
        """With five batches waiting."""
        times, size = [], self._settings.batch_size
        self.submit(4 * size)
        for _ in range(TRIALS):
            self.submit(size)
            started = time.perf_counter()
            claim = self._queue.claim(size)
            times.append(time.perf_counter() - started)
            assert claim
            self._finish(claim)
        while claim := self._queue.claim(size):
            self._finish(claim)
        return median(times)

    def page_seconds(self) -> float:
        starts = range(0, self.size - PAGE, self.size // (3 * TRIALS))
        return median(seconds(partial(page_of_progress, self.exam, at, PAGE)) for at in starts)

    def regrade(self) -> None:
        changed = self._artifacts.calibration(self.exam.current_calibration()).model_dump()
        path = self._settings.home / "changed.json"
        path.write_text(json.dumps(changed | {"off_topic_below": changed["off_topic_below"] * 1.1}))
        activate(
            self.exam, "benchmark", self._artifacts.store(self._artifacts.read(path, None)), {}
        )
        start_run(self.exam, 1)
        WorkerLoop(self.exam.database, self._settings).work()

    def _finish(self, claim: Claim) -> None:
        keys = {job.id: (job.prompt.picture, job.response.text) for job in claim.jobs}
        new = {keys[job.id]: job for job in claim.jobs if keys[job.id] not in self._known}
        scored = self._batches.score(
            self._artifacts.calibration(claim.calibration), [*new.values()]
        )
        self._known.update((key, scored[job.id]) for key, job in new.items())
        self._queue.finish(claim, {id_: self._known[key] for id_, key in keys.items()}, 0)


def time_the_store(name: str, url: str, folder: Path, large: int) -> None:
    (folder / "cache").symlink_to(QueueSettings.resolve().cache_folder)
    settings = QueueSettings(home=folder, database_url=url, batch_wait_seconds=0)
    with Database(settings) as database:
        store = Store(database, settings)
        for size in SMALL, large:
            before, filling = store.size, seconds(partial(store.fill, size))
            rate, page, claim = (
                (size - before) / filling,
                store.page_seconds(),
                store.claim_seconds(),
            )
            print(
                f"| {name} | {size:,} | {1e3 * claim:.1f} | {1e3 * page:.1f} | {rate:,.0f} |",
                end="",
            )
            regrading = store.size / seconds(store.regrade)
            print(f" {regrading:,.0f} |", flush=True)


def watch_memory(count: int) -> None:
    """No two texts are the same, so that anything kept for each would show."""
    distinct = made_up_answers(count)
    with exam_day.deployed(on_servers=False) as deployment:
        sizes = []
        for end in range(count // 10, count + 1, count // 10):
            part = distinct[end - count // 10 : end]
            deployment.submit(exam_day.write_responses(deployment.folder / "part.csv", part))
            deployment.wait_until_scored()
            sizes.append(
                max(psutil.Process(pid).memory_info().rss for pid in deployment.processes())
            )
        peak = max(map(peak_megabytes, deployment.processes()))
    print(
        f"\nThe worker's MB after each {count // 10:,}:", *(f"{size / 1e6:.0f}" for size in sizes)
    )
    print(f"Its peak: {peak:.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stored", type=int, default=1_000_000)
    parser.add_argument("--scored", type=int, default=50_000, help="while memory is watched")
    parser.add_argument("--only", choices=("SQLite", "PostgreSQL"))
    given = parser.parse_args()
    if given.stored:
        time_stores(given.stored, given.only)
    if given.scored:
        watch_memory(given.scored)


def time_stores(large: int, only: str | None) -> None:
    print("| database | stored | claim, ms | page, ms | stored a second | regraded a second |")
    postgres = Postgres()
    try:
        for name, url in ("SQLite", ""), ("PostgreSQL", postgres.create("scale")):
            if only in (None, name):
                with TemporaryDirectory() as folder:
                    time_the_store(name, url, Path(folder), large)
    finally:
        postgres.remove()


if __name__ == "__main__":
    main()
