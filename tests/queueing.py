"""Doing the queue's work inside a test's own process, with the session's loaded networks."""

import json

from pictomark import Response
from pictomark.encoders.pictures import Picture
from pictomark.entries import Entry
from pictomark.exams.activation import activate
from pictomark.exams.exam import Exam
from pictomark.exams.outcomes import outcomes
from pictomark.exams.rescoring.runs import Run, conclude_finished_runs, start_run
from pictomark.exams.submission import store_submission
from pictomark.settings import QueueSettings
from pictomark.workers.jobs import JobQueue
from pictomark.workers.loop import WorkerLoop
from tests.support import CAT, COFFEE

PICTURES = {"cat": Picture.read(CAT), "cup": Picture.read(COFFEE)}
ON_TOPIC, DOUBTFUL, OFF_TOPIC = TEXTS = (
    "A brown tabby cat with green eyes, striped fur and long whiskers is staring at the camera.",
    "A dog is looking at the camera.",
    "Last summer my family travelled to the mountains by train.",
)


def entry(name, text=ON_TOPIC, prompt="cat", candidate=""):
    return Entry(Response(name, prompt, text), candidate)


def answers(count):
    return [
        entry(f"r{number}", f"A cat with green eyes has {number} toys.") for number in range(count)
    ]


def one_of_each():
    return [entry(name, text) for name, text in zip(("on", "doubt", "off"), TEXTS, strict=True)]


class Desk:
    def __init__(self, database, scorer):
        self.database, self.scorer = database, scorer
        self.settings = QueueSettings.resolve(batch_wait_seconds=0)
        self.loop = self.new_loop()
        self.artifacts = self.loop.artifacts

    def new_loop(self, **changes):
        loop = WorkerLoop(self.database, self.settings.model_copy(update=changes))
        loop.batches.scorers._loaded[self.scorer.calibration.version] = self.scorer
        return loop

    def queue(self, **changes):
        return JobQueue(self.database, self.settings.model_copy(update=changes), "a worker")

    @property
    def exam(self):
        return Exam.named(self.database, "default", "x")

    def submit(self, entries, exam="x", pictures=PICTURES, **options):
        return store_submission(self.artifacts, "default", exam, entries, pictures, **options)

    def score(self, entries, exam="x", **options):
        receipt = self.submit(entries, exam, **options)
        self.loop.work()
        return receipt

    def finish(self, claim):
        calibration = self.artifacts.calibration(claim.calibration)
        return self.queue().finish(claim, self.loop.batches.score(calibration, claim.jobs), 0)

    def records(self, exam="x"):
        found = outcomes(Exam.named(self.database, "default", exam))
        return {result.response_id: result.to_dict() for _, result in found}

    def decisions(self, exam="x"):
        return {name: record["decision"] for name, record in self.records(exam).items()}

    def calibration_file(self, **changes):
        path = self.settings.home / "changed.json"
        path.write_text(json.dumps(self.scorer.calibration.model_dump() | changes))
        return path

    def activate(self, **changes):
        version = self.artifacts.store(self.artifacts.read(self.calibration_file(**changes), None))
        activate(self.exam, "an examiner", version, {})
        return version

    def rescore(self, max_changed=1, night=None):
        run = start_run(self.exam, max_changed, night)
        self.loop.work()
        conclude_finished_runs(self.database)
        return run and Run.numbered(self.database, "default", run.row.id)
