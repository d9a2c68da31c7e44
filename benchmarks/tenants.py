"""One worker, a bulk upload of essays, and another organisation's candidates who wait."""

import argparse
import asyncio
import io
import json
import random
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import count, islice
from typing import Any

import numpy as np
import psutil
import urllib3
from PIL import Image

from benchmarks import exam_day
from benchmarks.made_up import ELSEWHERE, OFF_TOPIC_SHARE, made_up_answers
from benchmarks.peer import seconds
from benchmarks.servers import free_port
from pictomark.accounts.keys import create_key
from pictomark.demo import ESSAY_PICTURES, PICTURES
from pictomark.exams.exam import Exam

SENTENCES_PER_ESSAY, PER_REQUEST, WAITERS = 19, 2_000, 500
LIVE_PER_SECOND, SECONDS_BETWEEN_PROMPTS = 1, 10


class Tenant:
    """An organisation's platform, with one exam."""

    def __init__(self, deployment: exam_day.Deployment, port: int, name: str) -> None:
        self.port, self.key = port, create_key(deployment.database, name, "benchmark")
        self._http = urllib3.PoolManager(maxsize=64, retries=1)  # An idle connection can close.
        self.call("PUT", "")
        self.exam = Exam.named(deployment.database, name, "x")
        self._numbers = count()

    def call(self, method: str, path: str, **options: Any) -> Any:
        url = f"http://127.0.0.1:{self.port}/v1/exams/x{path}"
        headers = {"Authorization": f"Bearer {self.key}"}
        reply = self._http.request(method, url, headers=headers, **options)
        assert reply.status < 300, reply.data
        return reply.json()

    def add_prompt(self, name: str, *pictures: bytes) -> None:
        self.call("PUT", f"/prompts/{name}", fields=[("picture", (name, p)) for p in pictures])

    def answer(self, prompt: str, text: str) -> None:
        path = f"/responses/live{next(self._numbers)}?wait=60"
        assert self.call("PUT", path, json={"prompt_id": prompt, "text": text})["result"]


@contextmanager
def two_tenants(on_servers: bool) -> Iterator[tuple[exam_day.Deployment, Tenant, Tenant]]:
    port = free_port()
    with exam_day.deployed(on_servers, serving_on=port) as deployment:
        first, second = (Tenant(deployment, port, name) for name in ("bulk", "live"))
        for tenant in first, second:
            for path in PICTURES.iterdir():
                tenant.add_prompt(path.stem, path.read_bytes())
                tenant.answer(path.stem, "I can see it.")
        yield deployment, first, second


def worker_of(deployment: exam_day.Deployment) -> psutil.Process:
    return max(map(psutil.Process, deployment.processes()), key=lambda p: p.memory_info().rss)


def essays() -> Iterator[dict[str, str]]:
    """Of about 150 words, 2% off topic. A batch hardly ever holds a sentence twice."""
    rng, sentences = random.Random(0), dict[str, list[str]]()
    for each in made_up_answers(100_000):
        if not each.text.startswith(ELSEWHERE):
            sentences.setdefault(each.prompt_id, []).append(each.text)
    for number in count():
        prompt, other = rng.sample(sorted(sentences), 2)
        about = other if rng.random() < OFF_TOPIC_SHARE else prompt
        text = " ".join(rng.sample(sentences[about], SENTENCES_PER_ESSAY))
        yield {"response_id": f"essay{number}", "prompt_id": prompt, "text": text}


def unseen_chart() -> bytes:
    """Another file each time, so that no cache knows it."""
    with Image.open(max(ESSAY_PICTURES.glob("*.png"))) as chart:
        chart.convert("RGB").save(stream := io.BytesIO(), "JPEG", comment=str(time.time()))
    return stream.getvalue()


def arrivals(deeds: Callable[[], None], per_second: float, lasting: float) -> list[float]:
    """The seconds that each took. They arrive at random, whether or not the last has ended."""
    rng, end = random.Random(1), time.monotonic() + lasting
    with ThreadPoolExecutor(64) as pool:
        timed = []
        while time.monotonic() < end:
            timed.append(pool.submit(seconds, deeds))
            time.sleep(rng.expovariate(per_second))
        return [each.result() for each in timed]


def rush(live: Tenant, sent: Sequence[dict[str, str]]) -> list[float]:
    """All at once, each on its own connection."""

    async def one(essay: dict[str, str]) -> float:
        began, body = time.perf_counter(), json.dumps({"responses": [essay]})
        reader, writer = await asyncio.open_connection("127.0.0.1", live.port)
        writer.write(
            f"POST /v1/exams/x/responses?wait=60 HTTP/1.1\r\nHost: localhost\r\n"
            f"Connection: close\r\nAuthorization: Bearer {live.key}\r\n"
            f"Content-Type: application/json\r\n"
            f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        reply = await reader.read()
        assert reply.startswith(b"HTTP/1.1 20"), reply  # 202 shows as 60 seconds.
        writer.close()
        return time.perf_counter() - began

    async def everyone() -> list[float]:
        return await asyncio.gather(*map(one, sent))

    return asyncio.run(everyone())


def spread(times: Sequence[float]) -> str:
    return "{:.2f}, {:.2f}, {:.2f}".format(*np.percentile(times, [50, 95, 100])) if times else ""


def measure(backlog: int, lasting: float, on_servers: bool) -> None:
    source = essays()
    with two_tenants(on_servers) as (deployment, bulk, live):
        for _ in range(0, backlog, PER_REQUEST):
            bulk.call("POST", "/responses", json={"responses": list(islice(source, PER_REQUEST))})
        worker = worker_of(deployment)

        def report(name: str, load: Callable[[], Sequence[float]]) -> None:
            before, began, used = bulk.exam.waiting(), time.monotonic(), sum(worker.cpu_times()[:2])
            times, done = load(), before - bulk.exam.waiting()
            wall, cpu = time.monotonic() - began, sum(worker.cpu_times()[:2]) - used
            print(
                f"| {name} | {before:,} | {done / wall:.0f} | {done / cpu:.0f} | {cpu / wall:.0%} "
                f"| {spread(times)} |",
                flush=True,
            )

        def alone() -> list[float]:
            time.sleep(lasting)
            return []

        def candidates(sentences: int = 1) -> list[float]:
            def answer() -> None:
                essay = next(ready)
                live.answer(essay["prompt_id"], ".".join(essay["text"].split(".")[:sentences]))

            ready = iter(list(islice(source, round(4 * LIVE_PER_SECOND * lasting))))
            return arrivals(answer, LIVE_PER_SECOND, lasting)

        def new_prompt() -> None:
            bulk.add_prompt(name := f"chart{time.time()}", unseen_chart(), unseen_chart())
            bulk.call("GET", f"/prompts/{name}")  # An errand reads it.

        def with_new_prompts() -> list[float]:
            with ThreadPoolExecutor(1) as pool:
                adding = pool.submit(arrivals, new_prompt, 1 / SECONDS_BETWEEN_PROMPTS, lasting)
                times = candidates()
                adding.result()
            return times

        def other_pages() -> list[float]:
            with ThreadPoolExecutor(1) as pool:
                rushing, times = pool.submit(rush, live, list(islice(source, WAITERS))), []
                while not rushing.done():
                    times.append(seconds(partial(bulk.call, "GET", "/results?limit=10")))
                    times.append(seconds(partial(live.call, "GET", "")))
                    time.sleep(0.1)
            print(f"| those {WAITERS} requests | | | | | {spread(rushing.result())} |")
            return times

        print("| load | backlog | essays/s | essays/CPU s | worker's CPU | median, p95, most |")
        report("the bulk alone", alone)
        report(f"live sentences, {LIVE_PER_SECOND} a second", candidates)
        report("the same, with new prompts of two charts", with_new_prompts)
        report("live essays instead", partial(candidates, SENTENCES_PER_ESSAY))
        report(f"other pages, while {WAITERS} requests wait", other_pages)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backlog", type=int, default=100_000)
    parser.add_argument("--seconds", type=float, default=40, help="for each load")
    parser.add_argument("--servers", action="store_true", help="on PostgreSQL and Redis")
    given = parser.parse_args()
    measure(given.backlog, given.seconds, given.servers)


if __name__ == "__main__":
    main()
