"""Telling the truth on a full or read-only disk, under a wrong clock, and to a false broker."""

import json
import os
import resource
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest
from celery.schedules import BaseSchedule, schedstate

from benchmarks.servers import Redis, eventually, free_port
from pictomark.cli import operations
from pictomark.db.database import Database
from pictomark.errors import InputError, ServiceError
from pictomark.exams.erasure import belonging_to, erase_responses
from pictomark.exams.rescoring import nights
from pictomark.settings import QueueSettings
from pictomark.workers import jobs
from pictomark.workers.broker import celery_app, wake_workers
from pictomark.workers.metrics import exposition
from pictomark.workers.scheduler import ClockProofScheduler
from pictomark.workers.status import read_status
from tests.queueing import answers, entry

YEAR = 365 * 86_400
READ_EVERYTHING = """
import sys
from pictomark.cli.app import app, main
for command in ["status", "--json"], ["results", "--exam", "x"], ["backup", sys.argv[1]]:
    assert not app(command, standalone_mode=False)
sys.argv[1:] = "retry", "--exam", "x"
main()
"""


@contextmanager
def no_file_can_grow():
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_ready_and_status_know_of_a_full_disk(embedded_site, capsys):
    site, sent = embedded_site, {"prompt_id": "cat", "text": "A cat."}
    site.desk.submit(answers(1))
    with no_file_can_grow():
        site.call("PUT", "/v1/exams/x/responses/new", 503, json=sent)
        site.call("GET", "/ready", 503)
        status = read_status(site.desk.database)
    operations._show_status(status)
    assert "Problem     Can't write to the database" in capsys.readouterr().out
    assert b"pictomark_database_writable 0" in exposition(status)
    site.call("GET", "/ready")
    site.call("PUT", "/v1/exams/x/responses/new", 202, json=sent)


def test_a_database_that_is_opened_on_a_full_disk_can_be_read(embedded_desk):
    embedded_desk.submit(answers(2))
    embedded_desk.database.close()
    with no_file_can_grow(), Database(QueueSettings.resolve()) as database:
        status = read_status(database)
        with pytest.raises(ServiceError, match="Can't write"):
            database.transaction()
    assert (status.backlog, bool(status.write_problem)) == (2, True)


@pytest.mark.parametrize("in_use", [False, True])
def test_a_read_only_data_folder_can_be_read_and_backed_up(embedded_desk, home, tmp_path, in_use):
    embedded_desk.score(answers(2))
    if not in_use:  # Otherwise the responses are only in the write-ahead log.
        embedded_desk.database.close()
    paths = [*home.glob("database/*"), home / "database", home]
    for path in paths:
        path.chmod(0o500)
    as_anyone = ["setpriv", "--bounding-set", "-dac_override"] if os.geteuid() == 0 else []
    command = [*as_anyone, sys.executable, "-c", READ_EVERYTHING, tmp_path / "copy"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    for path in paths:
        path.chmod(0o700)
    assert "Error: Can't write to the database" in done.stderr
    status, *results = map(json.loads, done.stdout.splitlines())
    assert "read-only" in status["write_problem"]
    assert [each["response_id"] for each in results] == ["r0", "r1"]
    with closing(sqlite3.connect(tmp_path / "copy")) as copy:
        assert copy.execute("SELECT count(*) FROM results").fetchone() == (2,)


def test_erasing_during_a_backup_holds_up_no_submission(embedded_desk):
    desk = embedded_desk
    desk.submit([entry("gone", "A secret cat.")])
    which = belonging_to(candidate=None, response_id="gone")
    with ThreadPoolExecutor(2) as pool:
        with desk.database.reading() as backup:
            backup.exec_driver_sql("SELECT count(*) FROM responses").all()
            erasing = pool.submit(erase_responses, desk.database, [desk.exam], which)
            eventually(lambda: not desk.exam.waiting())
            time.sleep(0.1)
            assert pool.submit(desk.submit, answers(1)).result(timeout=30).new == 1
            assert not erasing.done()
        assert erasing.result() == 1
    files = desk.settings.home.glob("database/*")
    assert not any(b"secret cat" in each.read_bytes() for each in files)


def test_what_was_stamped_while_the_clock_was_ahead_counts_as_over(desk, monkeypatch):
    database, today = desk.database, datetime.now(UTC).date()
    yesterday, tonight, far = (str(today + timedelta(days)) for days in (-1, 0, 365))
    nights.start_night(database, yesterday, 1)
    desk.submit(answers(1))
    with monkeypatch.context() as patch:
        for module in nights, jobs:
            patch.setattr(module, "clock", lambda _: time.time() + YEAR)
        for night in tonight, far:
            nights.start_night(database, night, 1)
        assert desk.queue().claim(1)  # And its machine dies.
    nights.start_night(database, far, 1)  # A message that was sent meanwhile.
    assert (nights.last_night(database), nights.is_done(database, tonight)) == (yesterday, False)
    nights.start_night(database, tonight, 1)
    assert nights.last_night(database) == tonight
    desk.loop.work()
    assert list(desk.records()) == ["r0"]


def test_the_schedule_goes_on_after_the_clock_is_put_back(monkeypatch):
    asked, now = [], datetime.now(UTC) + timedelta(seconds=YEAR)

    class Watched(BaseSchedule):
        def is_due(self, _):
            asked.append(now)
            return schedstate(False, 5)

    with celery_app(QueueSettings.resolve()) as app:
        monkeypatch.setattr(app, "now", lambda: now)
        app.conf.beat_schedule = {"nightly": {"task": "any", "schedule": Watched()}}
        scheduler = ClockProofScheduler(app)
        for step in 10, -YEAR, 10:
            now += timedelta(seconds=step)
            scheduler.tick()
            assert asked[-1] == now


def test_a_brokers_certificate_and_name_are_verified(redis, tmp_path):
    key, certificate, port = tmp_path / "key.pem", tmp_path / "certificate.pem", free_port()
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    files = "-keyout", key, "-out", certificate, "-addext", "subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), *files], check=True, capture_output=True)
    tls = "--tls-port", port, "--tls-cert-file", certificate, "--tls-key-file", key

    numbers = count()  # Or kombu would reuse a connection, whatever its options.

    def accepts(host, query=""):
        url = f"rediss://{host}:{port}/{next(numbers)}{query}"
        with celery_app(QueueSettings(broker_url=url)) as app:
            return wake_workers(app)

    (folder := tmp_path / "tls").mkdir()
    server = Redis(folder, free_port(), *tls, "--tls-auth-clients", "no")
    try:
        assert not accepts("127.0.0.1")
        assert not accepts("localhost", f"?ssl_ca_certs={certificate}")
        assert accepts("127.0.0.1", f"?ssl_ca_certs={certificate}")
        assert accepts("localhost", "?ssl_cert_reqs=none")
    finally:
        server.kill()
    with pytest.raises(InputError, match="required or none"):
        QueueSettings.resolve(broker_url="rediss://localhost/0?ssl_cert_reqs=yes")
