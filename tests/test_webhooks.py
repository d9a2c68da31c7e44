"""The outbox, against a receiver that verifies with the specification's own library."""

from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socket import SHUT_RDWR
from threading import Barrier, Thread

import pytest
from sqlalchemy import update
from standardwebhooks import Webhook

from benchmarks.servers import eventually
from pictomark.calibration.decisions import Decision
from pictomark.db.delivery_tables import deliveries
from pictomark.errors import InputError
from pictomark.exams.delivery.attempts import (
    DELIVERED,
    RETRY_SECONDS,
    claim_deliveries,
    record_reports,
)
from pictomark.exams.delivery.destinations import require_address
from pictomark.exams.delivery.dispatcher import AT_ONCE, Dispatcher
from pictomark.exams.delivery.outbox import retry_deliveries, unsent_to
from pictomark.exams.erasure import belonging_to, erase_responses
from pictomark.exams.overrides import override
from pictomark.exams.rescoring.approval import approve, roll_back
from pictomark.server.services import SENDERS
from pictomark.server.webhooks import add_webhook
from pictomark.workers.status import read_status
from tests.console.visitors import Visitor
from tests.queueing import DOUBTFUL, OFF_TOPIC, ON_TOPIC, answers, entry
from tests.support import pictomark


class Receiver(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        self.server.connections.append(self.connection)
        body = self.rfile.read(int(self.headers["Content-Length"]))
        event = Webhook(self.server.secret).verify(body, dict(self.headers))
        self.server.events.append(event | {"id": self.headers["webhook-id"], "path": self.path})
        self.server.meanwhile()
        self.send_response(self.server.status)
        self.send_header("Location", "/elsewhere")
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def receiver():
    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.events, server.status, server.block_on_close = [], 204, False
        server.meanwhile, server.connections = lambda: None, []
        server.url = f"http://127.0.0.1:{server.server_port}/hook"
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
        # A kept-alive thread would end only at exit, where Python aborts if it frees a tensor.
        for connection in server.connections:
            with suppress(OSError):
                connection.shutdown(SHUT_RDWR)


@pytest.fixture
def hook(site, receiver):
    added = add_webhook(site.desk.database, "default", receiver.url, None)
    receiver.secret = added.settings["secret"]
    return added


def let_time_pass(site):
    with site.desk.database.transaction() as connection:
        connection.execute(update(deliveries).values(due_at=0, leased_until=0))


def test_every_change_that_counts_goes_out_signed(site, receiver, hook):
    desk = site.desk
    desk.score([entry("r", DOUBTFUL, candidate="c1")])
    site.deliver()
    desk.activate(off_topic_below=0.5)
    run = desk.rescore(max_changed=0)
    for change in (
        lambda: None,
        lambda: approve(run, "me"),
        lambda: roll_back(run, "me"),
        lambda: override(
            desk.artifacts, desk.exam, "r", Decision.ON_TOPIC, examiner="E", reason="R"
        ),
    ):
        change()
        site.deliver()
    assert [(e["type"], e["data"]["result"]["decision"]) for e in receiver.events] == [
        ("result.scored", "review"),
        ("result.rescored", "off_topic"),
        ("result.rescored", "review"),
        ("result.overridden", "on_topic"),
    ]
    last = receiver.events[-1]["data"]
    assert (last["exam"], last["candidate_id"], last["result"]) == ("x", "c1", desk.records()["r"])
    erase_responses(desk.database, [desk.exam], belonging_to(candidate="c1", response_id=None))
    desk.score([entry("r")])
    site.deliver()
    sequences = [event["data"]["sequence"] for event in receiver.events]
    assert (sequences, len({event["id"] for event in receiver.events})) == (
        sorted(set(sequences)),
        5,
    )


def test_a_refusing_receiver_is_retried_then_shown_as_failed_and_can_be_retried(
    site, receiver, hook
):
    database, receiver.status = site.desk.database, 307
    site.desk.score(answers(1))
    for _ in range(2):
        site.deliver()
    assert len(receiver.events) == 1
    for _ in range(len(RETRY_SECONDS) + 3):
        let_time_pass(site)
        site.deliver()
    assert unsent_to(database, hook.id)[1] == [
        ("x", "r0", "failed", 11, "HTTP 307: Temporary Redirect")
    ]
    assert read_status(database).deliveries_failed == 1
    receiver.status = 200
    assert retry_deliveries(database, hook.id) == 1
    site.deliver()
    assert unsent_to(database, hook.id) == ({}, [])
    assert (len(receiver.events), len({(e["id"], e["path"]) for e in receiver.events})) == (12, 1)


def test_a_change_during_a_delivery_follows_it_and_a_dead_couriers_work_is_taken_up(
    site, receiver, hook
):
    site.desk.score([entry("r", OFF_TOPIC), entry("abandoned")])
    taken = claim_deliveries(site.context.artifacts, hook, 10)
    site.desk.score([entry("r", ON_TOPIC)], revise=True)
    site.deliver()
    assert receiver.events == []
    sent = [(each, DELIVERED) for each in taken if each.outcome.result.response_id == "r"]
    record_reports(site.desk.database, sent)
    site.deliver()
    let_time_pass(site)
    site.deliver()
    data = [event["data"] for event in receiver.events]
    assert [(each["response_id"], each["result"].get("revision", 1)) for each in data] == [
        ("r", 2),
        ("abandoned", 1),
    ]


def test_what_is_erased_while_it_waits_its_turn_is_not_sent(site, receiver, hook):
    desk, theirs = site.desk, belonging_to(candidate="c1", response_id=None)
    desk.score([*answers(AT_ONCE), *(entry(f"late{n}", candidate="c1") for n in range(AT_ONCE))])
    all_busy = Barrier(AT_ONCE, lambda: erase_responses(desk.database, [desk.exam], theirs), 30)
    receiver.meanwhile = all_busy.wait
    site.deliver()
    assert [event["data"]["candidate_id"] for event in receiver.events] == [None] * AT_ONCE


def test_stopping_waits_only_for_requests_under_way_and_loses_nothing(site, receiver, hook):
    site.desk.score(answers(3 * AT_ONCE))
    dispatcher, all_busy = Dispatcher(site.context.artifacts, SENDERS), Barrier(AT_ONCE + 1)
    receiver.meanwhile = lambda: (all_busy.wait(30), dispatcher._stopped.wait(30))
    with dispatcher.running():
        all_busy.wait(30)
    assert len(receiver.events) == AT_ONCE
    receiver.meanwhile = lambda: None
    site.deliver()
    assert len({event["id"] for event in receiver.events}) == len(receiver.events) == 3 * AT_ONCE


def test_a_webhook_hears_only_of_its_own_organisation_and_exam(site, receiver):
    desk = site.desk
    desk.submit([])
    add_webhook(desk.database, "another board", receiver.url, None)
    receiver.secret = add_webhook(desk.database, "default", receiver.url, desk.exam).settings[
        "secret"
    ]
    desk.score(answers(1), "other exam")
    desk.score(answers(70))
    with Dispatcher(site.context.artifacts, SENDERS).running():
        eventually(lambda: not read_status(desk.database).deliveries_pending)
    assert [event["data"]["exam"] for event in receiver.events] == ["x"] * 70


@pytest.mark.parametrize(
    "address",
    [
        "http://example.org/",
        "ftp://example.org",
        "example.org",
        "https://u:p@example.org",
        "https://[",
        "https://a/\n",
    ],
)
def test_an_unsafe_or_malformed_address_is_refused(address):
    with pytest.raises(InputError, match="address"):
        require_address(address)


def test_the_commands(embedded_site, receiver):
    added = pictomark("destinations", "add-webhook", f"{receiver.url}?token=hidden")
    receiver.secret, receiver.status = added.stdout.strip(), 410
    embedded_site.desk.score(answers(1))
    embedded_site.deliver()
    listed = pictomark("destinations", "list").stdout
    assert ("HTTP 410" in listed, "failed" in listed, "hidden" in listed) == (True, True, False)
    assert "--drop-unsent" in pictomark("destinations", "remove", 1, status=1).stderr


def test_undoing_an_import_first_says_what_a_webhook_has_received(site, receiver, hook):
    head, desk = Visitor.signed_in(site), site.desk
    desk.submit([])
    content = f'prompt_id,text\ncat,"{ON_TOPIC}"'.encode()
    head.post(f"{head.post('/exams/1/uploads', file=('a.csv', content)).url}/import")
    desk.score([entry("not imported")])
    assert "webhook" not in head.get("/exams/1/manage").text
    site.deliver()
    assert len(receiver.events) == 2
    assert "A webhook has already received 1 result." in head.get("/exams/1/manage").text
