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
from calibration.decisions import Decision
from pictomark.console.cookies import SECRET, Cookies, form_token
from pictomark.demo import PICTURES
from pictomark.formats.picture_folder import read_pictures
from pictomark.gateway import Gateway
from pictomark.stored_calibrating import fit_stored_exam
from pictomark.web.app import create_app
from pictomark.web.server import address_of, listen, serving
from workers.calibrating.fittings import begin_fitting
from workers.calibrating.proposals import activate_proposal
from workers.calibrating.samples import draw_sample
from workers.entries import Entry
from workers.exams import Exam
from workers.logs import silence_events
from workers.people.accounts import Person, Role, add_person
from workers.people.sessions import open_session
from workers.rescoring.runs import start_run
from workers.reviewing.browsing import SAMPLE, Selection
from workers.reviewing.scripts import script_of, scripts_of
from workers.reviewing.verdicts import Verdict, give_verdict
from workers.settings import QueueSettings
from workers.shift import Shift
from workers.store.database import Database
from workers.submission import store_submission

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
            seen = script_of(connection, self.exam, self.middle).state
        form = {"token": form_token(self.secret), "seen": seen, "decision": "on_topic"}
        started = time.perf_counter()
        if name == VERDICT:
            reply = http.request("POST", url, fields=form, headers=headers, redirect=False)
            url = self.url + reply.headers["location"]
        assert http.request("GET", url, headers=headers, redirect=False).status == 200
        return time.perf_counter() - started


def examined(shift: Shift, person: Person, size: int) -> Exam:
    library, answers = shift.library, repeated(made_up_answers(SIZES[0]), size + size // 10)
    entries, pictures = list(map(Entry, answers)), read_pictures(PICTURES, answers)
    exam = store_submission(library, person.organisation, "x", entries[:size], pictures).exam
    shift.work()
    draw_sample(library, exam, LABELLED, 0)
    sample = Selection(exam, SAMPLE)
    with exam.database.reading() as connection:
        scripts = scripts_of(connection, exam, sample.after(connection, 0, LABELLED))
    for each in scripts:  # Labelled by the model itself, with its doubts taken as on topic.
        assert each.outcome
        said = Decision(each.outcome.record["decision"])
        verdict = Verdict(Decision.ON_TOPIC if said is Decision.REVIEW else said)
        give_verdict(library, sample, person, each.id, verdict, seen=each.state)
    started = time.process_time()
    fit_stored_exam(library, shift.batches, exam, begin_fitting(exam, person.name))
    print(f"Fitting for {size:,} responses took {time.process_time() - started:.0f} s of CPU.")
    activate_proposal(library, exam, 1, person.name)
    start_run(exam, max_changed=1)
    shift.work()
    store_submission(library, person.organisation, "x", entries[size:], pictures)
    return exam


@contextmanager
def console_of(size: int, database_url: str) -> Iterator[Console]:
    with listen("127.0.0.1", 0) as listener:
        url = address_of(listener)
        settings = QueueSettings(database_url=database_url, public_url=url, second_reader=False)
        with Database(settings) as database, closing(Gateway(database, settings)) as gateway:
            with database.transaction() as connection:
                person = add_person(connection, "default", "Examiner A", Role.ADMINISTRATOR)
            exam = examined(Shift(database, settings), person, size)
            with serving(listener, create_app(gateway)):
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
