"""The command line, and HTTP through Redis, a worker and PostgreSQL, all on the same cores."""

import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import psutil
import urllib3

from benchmarks import exam_day
from benchmarks.peer import seconds
from benchmarks.servers import PICTOMARK, free_port
from benchmarks.speed.workloads import Workload
from pictomark.accounts.keys import create_key
from pictomark.exams.artifacts import ArtifactStore
from pictomark.exams.exam import Exam
from pictomark.scoring.results import Response
from pictomark.settings import DEFAULT_ORGANISATION, ScoringSettings

PER_REQUEST, SINGLES = 2_000, 200
POLL_SECONDS, WAITS_FOR_APPROVAL = 0.2, 3
_EXAM = ("--exam", exam_day.EXAM)


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # At the peak.


def score_command(work: Workload, folder: Path, *options: str) -> Cost:
    file = exam_day.write_responses(folder / "responses.csv", work.responses)
    command = [*PICTOMARK, "score", str(file), "--pictures", str(work.folder), *options]
    started, peak = time.perf_counter(), 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.05)
    assert process.returncode == 0
    return Cost(time.perf_counter() - started, peak / 1e6)


class Platform(NamedTuple):
    deployment: exam_day.Deployment
    http: urllib3.HTTPConnectionPool

    def call(self, method: str, path: str, **options: Any) -> Any:
        reply = self.http.request(method, f"/v1/exams/{exam_day.EXAM}{path}", **options)
        assert reply.status < 300, reply.data
        return reply.json()

    def one(self, response: Response) -> None:
        path = f"/responses/single {response.response_id}?wait=60"
        answer = {"prompt_id": response.prompt_id, "text": response.text}
        assert self.call("PUT", path, json=answer)["result"]

    def latency(self, work: Workload) -> float:
        times = []
        for response in work.responses[:: max(len(work.responses) // SINGLES, 1)]:
            time.sleep(0.03)
            times.append(seconds(partial(self.one, response)))
        return median(times)

    def everything(self, work: Workload) -> None:
        """Send it all, then collect it in order, as it is scored."""
        sent = [
            {"response_id": r.response_id, "prompt_id": r.prompt_id, "text": r.text}
            for r in work.responses
        ]
        parts = [sent[start : start + PER_REQUEST] for start in range(0, len(sent), PER_REQUEST)]
        cursor = self.call("GET", "/results?limit=10000")["next_cursor"]
        for part in parts:
            self.call("POST", "/responses", json={"responses": part})
        for part in parts:
            # With ?wait, the last response would go ahead of the others.
            while not self.call("GET", f"/responses/{part[-1]['response_id']}")["result"]:
                time.sleep(POLL_SECONDS)
            page = self.call("GET", f"/results?cursor={cursor}&limit={len(part)}")
            assert all(each["result"] for each in page["responses"])
            cursor = page["next_cursor"]

    def command(self, *arguments: str) -> None:
        line = [*PICTOMARK, *arguments]
        status = subprocess.run(line, env=self.deployment.env, capture_output=True).returncode
        assert status in (0, WAITS_FOR_APPROVAL)

    def rescore_with_a_cohort(self) -> float:
        return seconds(partial(self.command, "rescore", *_EXAM, "--max-changed", "1"))

    def rescore_after_a_threshold_change(self) -> float:
        database, file = self.deployment.database, self.deployment.folder / "c.json"
        version = Exam.named(database, DEFAULT_ORGANISATION, exam_day.EXAM).current_calibration()
        current = ArtifactStore(database, ScoringSettings.resolve()).calibration(version)
        current.model_copy(update={"off_topic_below": 0.1}).save(file)
        self.command("activate", *_EXAM, "--calibration", str(file))
        return seconds(partial(self.command, "rescore", *_EXAM))

    def worker_megabytes(self) -> float:
        return (
            max(psutil.Process(pid).memory_info().rss for pid in self.deployment.processes()) / 1e6
        )


@contextmanager
def platform(work: Workload, *, on_servers: bool) -> Iterator[Platform]:
    port = free_port()
    with exam_day.deployed(on_servers, serving_on=port) as deployment:
        key = create_key(deployment.database, DEFAULT_ORGANISATION, "benchmark")
        headers = {"Authorization": f"Bearer {key}"}
        with urllib3.HTTPConnectionPool("127.0.0.1", port, headers=headers) as http:
            ours = Platform(deployment, http)
            ours.call("PUT", "")
            for name, picture in work.pictures().items():
                ours.call("PUT", f"/prompts/{name}", fields={"picture": (name, picture.content)})
            yield ours
