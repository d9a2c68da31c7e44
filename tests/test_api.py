"""The HTTP API, as a platform calls it."""

import json
import os
import re
import subprocess
import sys
from http.client import HTTPConnection
from pathlib import Path
from threading import Timer

import pytest

from benchmarks.servers import free_port
from pictomark.accounts.keys import create_key
from pictomark.exams.outcomes import outcomes
from pictomark.server.api import gate
from tests.queueing import OFF_TOPIC, ON_TOPIC, Desk, answers
from tests.serving import Site
from tests.support import CAT, COFFEE, nearly, pictomark

X = "/v1/exams/x"


def upload(site, path=CAT, status=200, query="", **fields):
    picture = {"picture": ("any name.jpg", path.read_bytes())}
    return site.call("PUT", f"{X}/prompts/cat{query}", status, fields=picture | fields)


def many(*texts):
    sent = [{"response_id": n, "prompt_id": "cat", "text": text} for n, text in enumerate(texts)]
    return {"responses": sent}


@pytest.fixture
def ready(embedded_site):
    embedded_site.call("PUT", X)
    upload(embedded_site)
    return embedded_site


def test_from_a_new_exam_to_its_results(site):
    assert site.call("PUT", X) == site.call("PUT", X) == site.call("GET", X)
    upload(site, question="Describe it.", min_words="3")
    sent = many(ON_TOPIC, OFF_TOPIC, None, "A cat.")
    receipt = site.call("POST", f"{X}/responses", 202, json=sent)
    assert receipt == {"new": 4, "revised": 0, "repeated": 0, "refused": [], "responses": None}
    late = site.call("POST", f"{X}/responses?wait=0.01", 202, json=sent)
    assert {each["status"] for each in late["responses"]} == {"waiting"}
    upload(site, question="Reworded later.")
    with site.scoring():
        receipt = site.call("POST", f"{X}/responses?wait=60", json=sent)
    texts = [each["text"] or "" for each in sent["responses"]]
    direct = site.desk.scorer.score(CAT, texts, question="Describe it.", min_words=3)
    expected = [each.to_dict() | {"response_id": str(n)} for n, each in enumerate(direct)]
    assert [each["result"] for each in receipt["responses"]] == nearly(expected)
    assert (receipt["repeated"], expected[3]["advisories"][0]["code"]) == (4, "too_short")


def test_one_response_with_an_awkward_id_can_be_sent_revised_and_read(ready):
    path, answer = f"{X}/responses/class 7/é?wait=60", {"prompt_id": "cat", "text": OFF_TOPIC}
    with ready.scoring():
        assert ready.call("PUT", path, json=answer)["result"]["decision"] == "off_topic"
        answer["text"] = ON_TOPIC
        assert "revisions" in ready.call("PUT", path, 409, json=answer)["detail"]
        revised = ready.call("PUT", f"{path}&revise=true", json=answer)
    assert (revised["response_id"], revised["result"]["revision"]) == ("class 7/é", 2)
    assert ready.call("GET", path) == revised


def test_a_server_that_is_stopping_answers_those_who_wait(ready):
    Timer(0.1, ready.context.stopping.set).start()
    ready.call("POST", f"{X}/responses?wait=60", 202, json=many(ON_TOPIC), timeout=50)


def test_a_cursor_passes_over_nothing_and_finds_later_responses(site):
    site.desk.score(answers(3))
    site.desk.submit(answers(5))
    seen, page = [], {"next_cursor": "0", "has_more": True}
    while page["has_more"]:
        page = site.call("GET", f"{X}/results?limit=2&cursor={page['next_cursor']}")
        seen += [(each["response_id"], each["status"]) for each in page["responses"]]
    assert seen == [(f"r{n}", "scored" if n < 3 else "waiting") for n in range(5)]
    site.desk.submit(answers(6))
    later = site.call("GET", f"{X}/results?cursor={page['next_cursor']}")
    assert [each["response_id"] for each in later["responses"]] == ["r5"]


def test_a_picture_is_replaced_only_when_asked(ready, tmp_path):
    assert "another picture" in upload(ready, COFFEE, 409)["detail"]
    (tmp_path / "notes").write_text("http://127.0.0.1:1/cat.jpg")
    assert "isn't a picture" in upload(ready, tmp_path / "notes", 422, "?replace=true")["detail"]
    replaced = upload(ready, COFFEE, query="?replace=true")
    assert ready.call("GET", X)["prompts"] == [replaced] != [upload(ready, query="?replace=true")]


def test_every_path_but_health_needs_a_key(ready):
    paths = ready.call("GET", "/openapi.json")["paths"]
    guarded = [(method, path) for path, methods in paths.items() for method in methods]
    for method, path in guarded:
        reply = ready.http.request(method.upper(), ready.url + re.sub(r"{\w+}", "x", path))
        assert reply.status == (200 if path in ("/health", "/ready") else 401), path
    assert len(guarded) == 14
    ready.call("GET", "/metrics", 403)
    ready.call("GET", X, 403, key=create_key(ready.desk.database, "default", "m", True))
    ready.call("GET", "/ready?workers=true", 503)


def test_a_key_sees_only_its_own_organisation_and_stops_when_revoked(ready):
    ready.desk.score(answers(1))
    theirs = "--organisation", "other board"
    key = pictomark("keys", "create", "their platform", *theirs).stdout.strip()
    assert not any(
        key.encode() in file.read_bytes() for file in ready.desk.settings.home.glob("database/*")
    )
    assert ready.call("GET", "/v1/exams", key=key) == {"exams": []}
    assert "no exams yet" in ready.call("GET", f"{X}/responses/r0", 404, key=key)["detail"]
    assert ready.call("PUT", X, key=key)["prompts"] == []
    assert ready.call("GET", f"{X}/results", key=key)["responses"] == []
    assert "no valid key" in pictomark("keys", "revoke", 2, status=1).stderr
    pictomark("keys", "revoke", 2, *theirs)
    ready.call("GET", X, 401, key=key)


def test_a_bad_submission_names_its_fault_and_stores_nothing(ready):
    good = {"response_id": "good", "prompt_id": "cat", "text": "A secret cat."}
    for changes, message in [
        ({"text": ["secret"]}, r"responses\.1\.text: .*string"),
        ({"prompt_id": "dog"}, "no picture for the prompt 'dog'"),
        ({"picture": "http://127.0.0.1:1/"}, r"responses\.1\.picture: Extra"),
        ({"response_id": "good"}, "more than once"),
        ({"response_id": "nul\0"}, "isn't a character"),
    ]:
        sent = {"responses": [good, good | {"response_id": "bad"} | changes]}
        detail = ready.call("POST", f"{X}/responses", 422, json=sent)["detail"]
        assert re.search(message, detail)
        assert "secret" not in detail
    assert "10000" in ready.call("POST", f"{X}/responses", 422, json=many(*"a" * 10_001))["detail"]
    assert ready.call("GET", X)["waiting"] == 0


def test_one_candidates_text_never_sinks_the_others(ready):
    odd = [ON_TOPIC + "\ud83d", "\udc00\0\ufdd0\uffff", 42, True, "\u202e" * 50_000]
    sent = json.dumps(many("secret " * 8_000, ON_TOPIC, *odd))
    options = {"body": sent, "headers": {"Content-Type": "application/json"}}
    assert ready.call("POST", f"{X}/responses", 207, **options)["new"] == 6
    with ready.scoring():
        receipt = ready.call("POST", f"{X}/responses?wait=60", 207, **options)
    assert [each["status"] for each in receipt["responses"]] == ["refused", *["scored"] * 6]
    why = "Response '0' has 56,000 characters, and the limit is 50,000."
    assert receipt["refused"] == [{"response_id": "0", "detail": why}]
    stored = [each.entry.response.text for each in outcomes(ready.desk.exam)]
    assert stored == [ON_TOPIC, *odd[:2], "42", "true", odd[4]]
    ready.call("PUT", f"{X}/responses/0", 422, json={"prompt_id": "cat", "text": "a" * 50_001})


def test_a_body_past_the_limit_is_refused_before_it_is_sent(ready, monkeypatch):
    connection = HTTPConnection(ready.url.removeprefix("http://"), timeout=30)
    headers = {"Authorization": f"Bearer {ready.key}", "Content-Length": str(10**10)}
    connection.request("POST", f"{X}/responses", headers=headers)
    assert connection.getresponse().status == 413
    connection.close()
    monkeypatch.setattr(gate, "MAX_JSON_BYTES", 1_000)
    unmeasured = {"body": iter([b" " * 2_000]), "headers": {"Content-Type": "application/json"}}
    assert "over" in ready.call("POST", f"{X}/responses", 413, **unmeasured)["detail"]


def test_each_key_has_its_own_rate(embedded_desk):
    with Site.running(embedded_desk, requests_per_second=1) as site:
        headers = {"Authorization": f"Bearer {site.key}"}
        replies = [
            site.http.request("GET", f"{site.url}/v1/exams", headers=headers) for _ in range(30)
        ]
        refused = [reply for reply in replies if reply.status == 429]
        assert (replies[0].status, refused[0].headers["Retry-After"]) == (200, "1")
        site.call("GET", "/v1/exams", key=create_key(embedded_desk.database, "default", "other"))


def test_a_database_that_is_down_gives_503_and_no_details(
    on_postgresql, postgres, database, scorer
):
    with Site.running(Desk(database, scorer)) as site:
        postgres.execute(f"ALTER DATABASE {on_postgresql} ALLOW_CONNECTIONS false")
        database.close()
        site.call("GET", "/health")
        for path in "/ready", X:
            assert "127.0.0.1" not in site.call("GET", path, 503)["detail"]


def test_schemathesis_finds_no_server_error_or_undocumented_reply(site, tmp_path):
    site.desk.score(answers(2))
    (tmp_path / "schemathesis.toml").write_text(
        '[parameters]\n"path.exam" = "x"\n"query.wait" = 0\n'
    )
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    examples = os.environ.get("SCHEMATHESIS_EXAMPLES", "8")
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{site.url}/openapi.json"]
    command += ["-H", f"Authorization: Bearer {site.key}", "--checks", checks, "--seed", "1"]
    command += ["--phases", "fuzzing", "--max-examples", examples, "--exclude-path", "/ready"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout[-6_000:] + done.stderr


def test_the_documented_walk_through_works(on_sqlite, start_service):
    root, port = Path(__file__).parents[1], free_port()
    start_service("serve", "--port", port)
    section = (root / "docs/api.md").read_text().split("## Walk-through")[1].split("\n## ")[0]
    script = "".join(re.findall(r"```sh\n(.*?)```", section, re.DOTALL)).replace("8000", str(port))
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    shown = subprocess.check_output(
        ["bash", "-euc", script], cwd=root, env=os.environ | path, text=True
    )
    assert all(f'"decision":"{each}"' in shown for each in ("on_topic", "off_topic", "unscorable"))
    assert '"has_more":false' in shown
