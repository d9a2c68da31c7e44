"""Real worker processes, on the embedded default and on PostgreSQL and Redis."""

import json
import os
import re
import signal
from urllib.request import Request, urlopen

import joblib
import pytest
import torch
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.servers import eventually, free_port
from pictomark.demo import PICTURES, RESPONSES
from pictomark.exams.rescoring.runs import Run
from pictomark.settings import QueueSettings
from pictomark.workers.broker import MAX_WORKERS_WOKEN, QUEUE, celery_app, wake_workers
from pictomark.workers.hardware import share_cores
from pictomark.workers.status import living_workers, read_status
from tests.queueing import Desk, answers, entry, one_of_each
from tests.support import nearly, pictomark, records

# Python runs this as each process starts, which gives a real worker a real way to die.
FATAL_RESPONSES = """
import os, sys, time
if "--multiprocessing-fork" in sys.argv:
    from pictomark.scoring import features
    real = features.screen
    def screen(text, *rest):
        if text == "crash" and os.path.exists(armed := os.environ["ARMED"]):
            os.kill(os.getpid(), 9)
        if text == "hang once" and not os.path.exists(mark := os.environ["ARMED"] + ".hung"):
            open(mark, "w").close()
            time.sleep(600)
        return real(text, *rest)
    features.screen = screen
"""


def submit(path=RESPONSES, *options):
    return pictomark("submit", path, "--pictures", PICTURES, "--exam", "x", *options)


def results():
    return records(pictomark("results", "--exam", "x").stdout)


def events(service):
    """All that it wrote is logs, but for the console's first link on standard output."""
    logs = re.sub(r"To open the examiners' console.*\n.*/welcome/.*\n", "", service.output())
    return [json.loads(line)["event"] for line in logs.splitlines()]


@pytest.fixture
def first_reader_only(monkeypatch):
    monkeypatch.setenv("PICTOMARK_SECOND_READER", "false")


def test_all_of_sails_through_postgresql_and_redis_equals_scoring_directly(
    sails, on_postgresql, redis, first_reader_only, start_service
):
    inputs = (sails / "responses.csv", "--pictures", sails / "pictures")
    pictomark("submit", *inputs, "--exam", "x")
    with redis.client() as client:
        messages = client.lrange(QUEUE, 0, -1)
    assert messages
    assert all(len(message) < 2_000 for message in messages)
    worker = start_service()
    pictomark("submit", *inputs, "--exam", "x", "--wait")

    queued = results()
    assert len(queued) == len({record["response_id"] for record in queued}) == 9_051
    direct = records(pictomark("score", *inputs, "--no-cohort").stdout)
    for one, other in zip(queued, direct, strict=True):  # A diff of all would take many minutes.
        assert one == nearly(other)
    assert events(worker).count("batch_scored") >= 5  # Of at most 2,048, and about a second each.
    assert "dancing" not in worker.output()


def test_serve_needs_no_settings(start_service, monkeypatch, home):
    monkeypatch.setenv("CELERY_BROKER_URL", "memory://")  # A host platform's own setting.
    port = free_port()
    server = start_service("serve", "--port", port)
    (home / "broker" / f"0_half-written.{QUEUE}.msg").touch()
    submit(RESPONSES, "--wait")
    assert [record["response_id"] for record in results()] == [f"r{n}" for n in range(1, 10)]

    with urlopen(f"http://127.0.0.1:{port}/ready?workers=true") as ready:
        assert json.load(ready) == {"status": "ok"}
    key = {
        "Authorization": f"Bearer {pictomark('keys', 'create', 'p', '--metrics').stdout.strip()}"
    }
    with urlopen(Request(f"http://127.0.0.1:{port}/metrics", headers=key)) as page:
        families = {
            each.name: each for each in text_string_to_metric_families(page.read().decode())
        }
    assert sum(sample.value for sample in families["pictomark_results"].samples) == 9
    assert "Workers     1" in pictomark("status").stdout
    assert "already in use" in pictomark("serve", "--port", port, status=1).stderr
    os.killpg(server.process.pid, signal.SIGINT)
    assert server.process.wait(60) == 0
    assert events(server)[-1] == "worker_stopped"
    assert "worker_died" not in events(server)


def test_two_schedulers_catch_up_on_a_missed_night_once(
    on_postgresql, redis, database, scorer, start_service, monkeypatch
):
    desk = Desk(database, scorer)
    desk.score(one_of_each())
    desk.activate(off_topic_below=0.5)
    monkeypatch.setenv("PICTOMARK_TIME_ZONE", "Asia/Tokyo")
    monkeypatch.setenv("PICTOMARK_NIGHTLY_AT", "3:30")
    monkeypatch.setenv("PICTOMARK_MAX_CHANGED", "0.5")
    for _ in range(2):
        scheduler = start_service("serve", "--no-worker", "--port", 0, ready="every night")
    assert "03:30, Asia/Tokyo" in scheduler.output()
    with redis.client() as client:
        eventually(lambda: client.llen(QUEUE) == 2)
        monkeypatch.delenv("PICTOMARK_MAX_CHANGED")
        start_service()
        eventually(lambda: not client.llen(QUEUE) and desk.decisions()["doubt"] == "off_topic")
    assert [bool(run.row.night) for run in Run.where(database)] == [True]


def test_responses_are_scored_while_redis_is_down(redis, embedded_desk, start_service):
    redis.kill()
    assert "Nothing is lost" in submit().stderr
    assert "9 still waiting" in pictomark("results", "--exam", "x", status=3).stderr
    worker = start_service()
    eventually(lambda: not embedded_desk.exam.waiting())
    assert len(results()) == 9
    worker.process.terminate()
    assert worker.process.wait(60) == 0


def test_a_stopped_worker_finishes_its_batch_first(embedded_desk, first_reader_only, start_service):
    desk = embedded_desk
    desk.submit([entry(f"r{n}", f"The cat sits by {n} red toys. " * 3) for n in range(6_000)])
    worker = start_service()
    eventually(lambda: any(each.busy for each in living_workers(desk.database)))
    worker.process.terminate()
    assert worker.process.wait(120) == 0
    status = read_status(desk.database)
    assert (status.workers, status.totals.get("lapsed")) == ([], None)
    assert 0 < status.backlog == 6_000 - len(desk.records()) < 6_000
    claims = iter(lambda: desk.queue().claim(6_000), None)
    assert sum(len(claim.jobs) for claim in claims) == status.backlog


def test_a_worker_survives_responses_that_kill_or_hang_it(
    embedded_desk, first_reader_only, start_service, monkeypatch, tmp_path
):
    desk = embedded_desk
    (tmp_path / "sitecustomize.py").write_text(FATAL_RESPONSES)
    (armed := tmp_path / "armed").touch()
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("ARMED", str(armed))
    monkeypatch.setenv("PICTOMARK_BATCH_TIMEOUT_SECONDS", "3")
    monkeypatch.setenv("PICTOMARK_LEASE_SECONDS", "4")
    desk.submit([entry("slow", "hang once"), entry("fatal", "crash"), *answers(3)])
    worker = start_service()
    eventually(lambda: not desk.exam.waiting())
    assert list(desk.records()) == ["slow", "r0", "r1", "r2"]
    assert "batch_hung" in events(worker)
    assert (
        "crashed or hung"
        in json.loads(pictomark("status", "--json").stdout)["failures"][0]["reason"]
    )
    assert "'fatal'" in pictomark("results", "--exam", "x", status=1).stderr
    armed.unlink()
    pictomark("retry", "--exam", "x")
    eventually(lambda: len(desk.records()) == 5)


@pytest.mark.parametrize("broker", ["embedded", "redis"])
def test_messages_dont_pile_up_while_workers_are_busy(broker, request):
    if broker == "redis":
        request.getfixturevalue("redis")
    with celery_app(QueueSettings.resolve()) as app, app.connection_for_write() as connection:
        assert all(wake_workers(app, 3) for _ in range(20))
        assert connection.default_channel.queue_declare(QUEUE).message_count == MAX_WORKERS_WOKEN


def test_a_worker_that_cant_start_says_why(on_sqlite, tmp_path):
    assert (
        "has no open_clip_model" in pictomark("worker", "--encoder-dir", tmp_path, status=1).stderr
    )


def test_workers_on_one_machine_divide_its_cores(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr(joblib, "cpu_count", lambda **_: 6)
    monkeypatch.setattr("pictomark.workers.hardware.threadpool_limits", lambda *_: None)
    threads, shares = torch.get_num_threads(), []
    for workers in 2, 7:
        share_cores(workers)
        shares.append(torch.get_num_threads())
    torch.set_num_threads(threads)
    assert shares == [3, 1]


def test_the_demo_shows_each_outcome_and_leaves_the_users_data_alone(home, monkeypatch):
    monkeypatch.setenv("PICTOMARK_DATABASE_URL", f"sqlite:///{home}/mine.sqlite")
    monkeypatch.setenv("COLUMNS", "120")
    done = pictomark("demo")
    assert done.stderr.rstrip().endswith("pictomark demo --console")
    assert all(part in done.stdout for part in ("on topic", "off topic", "unscorable", "“dog”"))
    assert [path.name for path in home.iterdir()] == ["cache"]
