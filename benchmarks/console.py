"""Time the console's pages on an exam of 1,000 responses and on one of 100,000.

Each exam is scored, partly reviewed, calibrated and re-scored for real, and then gets a backlog of
a tenth of its size. The two servers are asked in turn, so that other load slows both alike.
"""

import argparse
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import urllib3

from benchmarks.exam_day import repeated
from benchmarks.made_up import made_up_answers
from benchmarks.servers import Postgres
from pictomark.accounts.people import Person, Role, add_person
from pictomark.accounts.sessions import open_session
from pictomark.calibrating.fittings import begin_fitting
from pictomark.calibrating.proposals import activate_proposal
from pictomark.calibrating.samples import draw_sample
from pictomark.calibration.decisions import Decision
from pictomark.db.database import Database
from pictomark.demo import PICTURES
from pictomark.entries import Entry
from pictomark.exams.exam import Exam
from pictomark.exams.rescoring.runs import start_run
from pictomark.exams.review.browsing import SAMPLE, Selection
from pictomark.exams.review.items import review_item, review_items
from pictomark.exams.review.verdicts import Verdict, give_verdict
from pictomark.exams.submission import store_submission
from pictomark.formats.picture_folder import read_pictures
from pictomark.logs import silence_events
from pictomark.server.app import create_app
from pictomark.server.console.cookies import SECRET, Cookies, form_token
from pictomark.server.context import AppContext
from pictomark.server.listener import address_of, listen, serving
from pictomark.settings import QueueSettings
from pictomark.workers.fitting import fit_stored_exam
from pictomark.workers.loop import WorkerLoop

SIZES, REPEATS, LABELLED = (1_000, 100_000), 40, 400
VERDICT = "a verdict, and the next response"
PAGES = {
    "the exams": "/",
    "overview": "/exams/1",
    "a prompt's overview": "/exams/1?prompt=2",
    "review list": "/exams/1/review",
    "review list, one prompt's off-topic answers": "/exams/1/review?view=off_topic&prompt=2",
    "review list, halfway through all": "/exams/1/review?view=all&after={middle}",
    "search for an id": "/exams/1/review?view=all&q=r900",
    "search for a common word": "/exams/1/review?view=all&q=photo",
    "search for a word that no one wrote": "/exams/1/review?view=all&q=giraffe",
    "a response": "/exams/1/review/{middle}",
    VERDICT: "/exams/1/review/{middle}",
    "history": "/exams/1/history/{middle}",
    "calibrate, at another rate": "/exams/1/calibrate?choice=2",
    "a run": "/exams/1/runs/1",
    "set up": "/exams/1/set-up",
}


class Console(NamedTuple):
    exam: Exam
    url: str
    secret: str
    middle: int

    def seconds_for(self, http: urllib3.PoolManager, name: str) -> float:
        url = f"{self.url}/console{PAGES[name].format(middle=self.middle)}"
        headers = {"Cookie": f"{Cookies(self.url).full_name(SECRET)}={self.secret}"}
        with self.exam.database.reading() as connection:
            seen = review_item(connection, self.exam, self.middle).state
        form = {"token": form_token(self.secret), "seen": seen, "decision": "on_topic"}
        started = time.perf_counter()
        if name == VERDICT:
            reply = http.request("POST", url, fields=form, headers=headers, redirect=False)
            url = self.url + reply.headers["location"]
        assert http.request("GET", url, headers=headers, redirect=False).status == 200
        return time.perf_counter() - started


def examined(loop: WorkerLoop, person: Person, size: int) -> Exam:
    artifacts, answers = loop.artifacts, repeated(made_up_answers(SIZES[0]), size + size // 10)
    entries, pictures = list(map(Entry, answers)), read_pictures(PICTURES, answers)
    exam = store_submission(artifacts, person.organisation, "x", entries[:size], pictures).exam
    loop.work()
    draw_sample(artifacts, exam, LABELLED, 0)
    sample = Selection(exam, SAMPLE)
    with exam.database.reading() as connection:
        scripts = review_items(connection, exam, sample.after(connection, 0, LABELLED))
    for each in scripts:  # Labelled by the model itself, with its doubts taken as on topic.
        assert each.outcome
        said = each.outcome.result.decision
        verdict = Verdict(Decision.ON_TOPIC if said is Decision.REVIEW else said)
        give_verdict(artifacts, sample, person, each.id, verdict, seen=each.state)
    started = time.process_time()
    fit_stored_exam(artifacts, loop.batches, exam, begin_fitting(exam, person.name))
    print(f"Fitting for {size:,} responses took {time.process_time() - started:.0f} s of CPU.")
    activate_proposal(artifacts, exam, 1, person.name)
    start_run(exam, max_changed=1)
    loop.work()
    store_submission(artifacts, person.organisation, "x", entries[size:], pictures)
    return exam


@contextmanager
def console_of(size: int, database_url: str) -> Iterator[Console]:
    with listen("127.0.0.1", 0) as listener:
        url = address_of(listener)
        settings = QueueSettings(database_url=database_url, public_url=url, second_reader=False)
        with Database(settings) as database, closing(AppContext(database, settings)) as context:
            with database.transaction() as connection:
                person = add_person(connection, "default", "Examiner A", Role.ADMINISTRATOR)
            exam = examined(WorkerLoop(database, settings), person, size)
            with serving(listener, create_app(context)):
                yield Console(exam, url, open_session(database, person), size // 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", action="store_true", help="in place of SQLite")
    on_postgres = parser.parse_args().postgres
    silence_events()
    with ExitStack() as stack:
        if on_postgres:
            stack.callback((postgres := Postgres()).remove)
            urls = [postgres.create(f"exam_{size}") for size in SIZES]
        else:
            folder = Path(stack.enter_context(TemporaryDirectory()))
            urls = [f"sqlite:///{folder}/{size}.sqlite" for size in SIZES]
        consoles = [stack.enter_context(console_of(*its)) for its in zip(SIZES, urls, strict=True)]
        http = stack.enter_context(urllib3.PoolManager())
        print(f"| page | {SIZES[0]:,}, ms | {SIZES[1]:,}, ms | ratio |\n|---|---|---|---|")
        for name in PAGES:
            rounds = [[each.seconds_for(http, name) for each in consoles] for _ in range(REPEATS)]
            small, large = (1_000 * median(times) for times in zip(*rounds, strict=True))
            print(f"| {name} | {small:.1f} | {large:.1f} | {large / small:.2f} |", flush=True)


if __name__ == "__main__":
    main()
