"""Fault injection: an exam's results under crashes, beside those of an undisturbed run."""

import argparse
import os
import signal
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import psutil
from sqlalchemy import func, select

from benchmarks import exam_day
from benchmarks.exam_day import LEASE_SECONDS, Deployment
from benchmarks.made_up import made_up_answers
from benchmarks.servers import eventually
from pictomark.db.tables import results
from pictomark.demo import PICTURES
from pictomark.exams.outcomes import outcomes
from pictomark.formats.responses import read_responses
from pictomark.scoring.results import Response
from pictomark.workers.status import read_status

# Each gets the deployment, the worker that holds a batch, and the next file to be submitted.
Fault = Callable[[Deployment, int, Path], None]


def kill_a_worker(_: Deployment, worker: int, _next: Path) -> None:
    os.kill(worker, signal.SIGKILL)


def kill_a_machine(deployment: Deployment, worker: int, next_file: Path) -> None:
    """Its supervisor too, so that only the lease's end frees the batch."""
    service = deployment.processes()[worker]
    service.kill()
    deployment.submit(next_file)
    service.start()
    service.wait_until_ready()


def freeze_a_worker(deployment: Deployment, worker: int, _next: Path) -> None:
    """It wakes after its lease has lapsed, with results that must not be stored twice."""
    os.kill(worker, signal.SIGSTOP)
    time.sleep(LEASE_SECONDS + 2)
    os.kill(worker, signal.SIGCONT)


def kill_a_submission(deployment: Deployment, _worker: int, next_file: Path) -> None:
    submission = deployment.submitting(next_file)
    sender = psutil.Process(submission.pid)

    def has_reached_the_database() -> bool:
        if deployment.postgres:
            return bool(sender.net_connections("tcp"))
        return any(each.path.endswith("-wal") for each in sender.open_files())

    eventually(lambda: submission.poll() is not None or has_reached_the_database())
    time.sleep(0.15)
    submission.kill()
    submission.wait()


def lose_the_messages(deployment: Deployment, _worker: int, next_file: Path) -> None:
    deployment.submit(next_file)
    if deployment.redis:
        with deployment.redis.client() as client:
            client.flushall()
    for message in deployment.folder.glob("platform/broker/*.msg"):
        message.unlink(missing_ok=True)


def restart_redis(deployment: Deployment, _worker: int, next_file: Path) -> None:
    assert deployment.redis
    deployment.redis.kill()
    deployment.submit(next_file)
    deployment.redis.start()
    deployment.redis.wait_until_ready()


def restart_postgresql(deployment: Deployment, _worker: int, next_file: Path) -> None:
    assert deployment.postgres
    deployment.postgres.crash()
    if deployment.submitting(next_file).wait() == 0:
        raise AssertionError("A submission was acknowledged with no database to hold it.")
    deployment.postgres.start()


ANYWHERE: list[Fault] = [
    *(kill_a_worker, kill_a_submission, lose_the_messages, freeze_a_worker, kill_a_machine)
]
ON_SERVERS: list[Fault] = [restart_redis, *ANYWHERE, restart_postgresql]


class Sitting(NamedTuple):
    records: list[dict[str, Any]]
    stored: int  # Results in the whole history.
    lapsed: int
    seconds: float
    logs: str


def sit(deployment: Deployment, responses: Sequence[Response], faults: Sequence[Fault]) -> Sitting:
    """The responses come in files, two for each fault. Each repeats half of the one before.

    A fault strikes while the first of its files is being scored, and the second arrives during it.
    """
    count, files = max(2 * len(faults), 1), []
    ends = [len(responses) * number // count for number in range(count + 1)]
    for start, end in pairwise(ends):
        part = responses[max(start - (end - start) // 2, 0) : end]
        files.append(exam_day.write_responses(deployment.folder / f"to-{end}.csv", part))
    started = time.monotonic()
    for fault, first, second in zip(faults, files[::2], files[1::2], strict=False):
        submission = deployment.submitting(first)
        fault(deployment, deployment.busy_worker(), second)
        if submission.wait():
            deployment.submit(first)
        deployment.submit(second)
    deployment.submit(files[-1])
    exam = deployment.wait_until_scored()
    seconds = time.monotonic() - started
    with deployment.database.reading() as connection:
        stored = connection.scalar(select(func.count()).select_from(results)) or 0
    return Sitting(
        [result.to_dict() for _, result in outcomes(exam)],
        stored,
        int(read_status(deployment.database).totals.get("lapsed", 0)),
        seconds,
        "".join(service.output() for service in deployment.services),
    )


def compare(disturbed: Sitting, expected: Sequence[dict[str, Any]]) -> dict[str, float]:
    found = {record["response_id"]: record for record in disturbed.records}
    pairs = [
        (each, found[each["response_id"]]) for each in expected if each["response_id"] in found
    ]
    return {
        "lost": len(expected) - len(pairs),
        "doubled": disturbed.stored - len(pairs),
        "other decisions": sum(a["decision"] != b["decision"] for a, b in pairs),
        "other marks": sum(a["mark"] != b["mark"] for a, b in pairs),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--responses", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=2, help="how often each fault strikes")
    parser.add_argument("--answers", type=Path, help="a response file to repeat, in place of ours")
    parser.add_argument("--pictures", type=Path, default=PICTURES)
    given = parser.parse_args()
    answers = read_responses(given.answers) if given.answers else made_up_answers(given.responses)
    responses, harm = exam_day.repeated(answers, given.responses), 0.0
    for name, faults in ("PostgreSQL and Redis", ON_SERVERS), ("embedded", ANYWHERE):
        sittings = []
        for rounds in 0, given.rounds:
            with exam_day.deployed(faults is ON_SERVERS, given.pictures) as deployment:
                sittings.append(sit(deployment, responses, faults * rounds))
        calm, disturbed = sittings
        differences = compare(disturbed, calm.records)
        harm += sum(map(abs, differences.values())) + abs(len(responses) - len(calm.records))
        decisions = dict(Counter(record["decision"] for record in calm.records))
        print(f"{name}: {len(calm.records):,} results in {calm.seconds:.0f} s, {decisions}")
        print(
            f"  with {len(faults) * given.rounds} faults: {disturbed.seconds:.0f} s, "
            f"{disturbed.lapsed} batches taken over, {differences}",
            flush=True,
        )
    sys.exit(1 if harm else 0)


if __name__ == "__main__":
    main()
