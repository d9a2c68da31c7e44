"""What release 0.1 wrote must still open, and mean the same. See `released/0.1/README.md`."""

import hashlib
import json
import sqlite3
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from pictomark import Response, Scorer
from pictomark.db.database import Database
from pictomark.exams.delivery.destinations import destinations_of
from pictomark.settings import SHIPPED_MODEL, QueueSettings
from tests.console.visitors import Visitor
from tests.queueing import Desk
from tests.serving import Site
from tests.support import nearly, pictomark, records

RELEASED = Path(__file__).parent / "released" / "0.1"
EXAMS = ("standard", "marked")
ROUNDING = 1e-3  # For what is scored afresh, on another processor than the release's.


def recorded(name):
    text = (RELEASED / name).read_text("utf-8")
    return records(text) if name.endswith(".jsonl") else json.loads(text)


def cut_to(found, expected):
    """Without the fields that later releases have added, at any depth."""
    if isinstance(found, dict) and isinstance(expected, dict):
        return {key: cut_to(found[key], expected[key]) for key in expected if key in found}
    if isinstance(found, list) and isinstance(expected, list):
        return [*map(cut_to, found, expected), *found[len(expected) :]]
    return found


def assert_kept(found, expected, within=None):
    assert cut_to(found, expected) == (nearly(expected, within) if within else expected)


@pytest.fixture(scope="module")
def model_files():
    """The rows that the dumps leave out."""
    rows = []
    for file in recorded("model_files.json"):
        content = (SHIPPED_MODEL / file["name"]).read_bytes()
        assert hashlib.sha256(content).hexdigest() == file["sha256"], (
            f"The shipped {file['name']} is no longer 0.1's. Give this test a copy of that one."
        )
        rows.append((file["model"], file["name"], content))
    return rows


@pytest.fixture
def released_sqlite(model_files, tmp_path):
    file = tmp_path / "released.sqlite"
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.executescript((RELEASED / "sqlite/dump.sql").read_text("utf-8"))
        connection.executemany("INSERT INTO model_files VALUES (?, ?, ?)", model_files)
    return f"sqlite:///{file}"


@pytest.fixture
def released_postgresql(model_files, postgres):
    import psycopg

    name = f"released_{uuid.uuid4().hex}"
    url = postgres.create(name)
    postgres.execute((RELEASED / "postgresql/dump.sql").read_text("utf-8"), name)
    with psycopg.connect(url) as connection:
        connection.cursor().executemany("INSERT INTO model_files VALUES (%s, %s, %b)", model_files)
    yield url
    postgres.execute(f"DROP DATABASE {name} WITH (FORCE)")


def command_outputs():
    """By the name of the file that records each."""
    commands = {
        "results-standard.jsonl": (3, "results", "--exam", "standard"),  # One still waits.
        "results-marked.jsonl": (0, "results", "--exam", "marked"),
        "history.jsonl": (0, "history", "--exam", "marked", "--response", "r3"),
        "runs.jsonl": (0, "runs", "list", "--json"),
    }
    with ThreadPoolExecutor() as pool:
        printed = pool.map(lambda each: pictomark(*each[1:], status=each[0]), commands.values())
        return {name: done.stdout for name, done in zip(commands, printed, strict=True)}


def console_counts(site, person):
    (visitor := Visitor(site)).get("/sign-in")
    visitor.post("/sign-in", 422, name=person["name"], password="some other password")
    exams = visitor.post("/sign-in", **person).html.select("a.name")
    pages = {link.get_text(): visitor.get(link["href"]) for link in exams}
    return {
        exam: {
            "tiles": page.texts(".tiles b"),
            "by_prompt": {
                row.th.get_text().strip(): [cell.get_text().strip() for cell in row("td")]
                for row in page.html.select("tbody tr:has(.with-picture)")
            },
        }
        for exam, page in pages.items()
    }


def with_the_foreign_answer_to_review(counts):
    """The release left each exam's answer in another language out of that list."""
    for exam in counts.values():
        for figures in exam["tiles"], exam["by_prompt"]["cat"]:
            figures[0] = str(int(figures[0]) + 1)
    return counts


def destinations(database):
    return [
        {"kind": each.kind, "address": each.address, "settings": each.settings}
        for each in destinations_of(database, "default")
    ]


def deliveries():
    """The first destination's number, kind and address, and how many are in each stage."""
    lines = pictomark("destinations", "list").stdout.splitlines()
    return next(line for line in lines if "webhook" in line).split()


def go_on_scoring(site, key):
    """The results of a new response to each exam, and of the one that was waiting."""
    new = {"prompt_id": "coffee", "text": "A red cup of coffee stands on a saucer."}
    for exam in EXAMS:
        site.call("PUT", f"/v1/exams/{exam}/responses/new", 202, key, json=new)
    site.desk.loop.work()
    return [
        site.call("GET", f"/v1/exams/{exam}/responses/{name}", key=key)["result"]
        for exam, name in (("standard", "waiting"), ("standard", "new"), ("marked", "new"))
    ]


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_a_released_database_opens_whole_and_goes_on(kind, request, monkeypatch, scorer):
    monkeypatch.setenv("PICTOMARK_DATABASE_URL", request.getfixturevalue(f"released_{kind}"))
    known = recorded(f"{kind}/known.json")
    for moment in "console", "console_at_the_end":
        known[moment] = with_the_foreign_answer_to_review(known[moment])
    with (
        Database(QueueSettings.resolve()) as database,
        Site.running(Desk(database, scorer)) as site,
    ):
        for name, printed in command_outputs().items():
            assert_kept(records(printed), recorded(f"{kind}/{name}"))
        assert_kept(console_counts(site, known["person"]), known["console"])
        assert_kept(site.call("GET", "/v1/exams", key=known["key"]), known["exams"])
        assert_kept(destinations(database), known["destinations"])
        assert deliveries()[: len(known["deliveries"])] == known["deliveries"]

        # Before the rollback, which takes the second exam off its own calibration.
        assert_kept(go_on_scoring(site, known["key"]), known["scored_next"], ROUNDING)

        pictomark("runs", "rollback", 1, "--by", "examiner-1")
        *restored, new = records(pictomark("results", "--exam", "marked").stdout)
        expected = recorded(f"{kind}/results-rolled-back.jsonl")
        # The release left this examiner's 2 out of 4 as it was, among marks out of 5.
        expected[2]["mark"] = 2.5
        expected[2]["override"]["calibration"] = expected[2]["versions"]["calibration"]
        assert_kept(restored, expected)
        assert new["response_id"] == "new"
        assert_kept(console_counts(site, known["person"]), known["console_at_the_end"])


def test_a_released_calibration_keeps_its_version_and_its_results():
    expected = recorded("calibrated.json")
    scorer = Scorer.load(calibration=RELEASED / "calibration.json")
    assert scorer.calibration.version == expected["version"]
    pictures = {path.stem: path for path in (RELEASED / "pictures").iterdir()}
    results = scorer.score_responses([Response(**each) for each in expected["responses"]], pictures)
    assert_kept([result.to_dict() for result in results], expected["results"], ROUNDING)
