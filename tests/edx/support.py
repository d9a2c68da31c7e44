"""Pictomark's side of a queue, a step at a time."""

from pictomark.exams.delivery.dispatcher import Dispatcher
from pictomark.exams.delivery.outbox import unsent_to
from pictomark.exams.delivery.problems import all_problems
from pictomark.exams.overrides import override
from pictomark.server.edx.puller import Puller
from pictomark.server.edx.queues import registered_queues
from pictomark.server.edx.registration import checked_queue, register
from pictomark.server.services import SENDERS

PASSWORD, QUEUE = "pass wörd&", "pictures"


class Grader:
    def __init__(self, desk, context, url, queue=QUEUE, points=None):
        self.desk, self.context, self.puller = desk, context, Puller(context)
        exam = desk.submit([]).exam
        self.number = register(checked_queue(url, queue, "grader", PASSWORD, points), exam)

    @property
    def destination(self):
        return registered_queues(self.desk.database, only=self.number)[0]

    def pull(self):
        assert any(not self.puller.pull(self.destination) for _ in range(50)), "It never rests."

    def deliver(self):
        Dispatcher(self.context.artifacts, SENDERS).serve(self.destination)

    def grade(self):
        self.pull()
        self.desk.loop.work()
        self.deliver()

    def override(self, decision, mark=None):
        [name], desk = self.desk.records(), self.desk
        override(desk.artifacts, desk.exam, name, decision, mark, examiner="E", reason="Private.")
        self.deliver()
        return name

    def unsent(self):
        return unsent_to(self.desk.database, self.number)

    def problems(self):
        return {each.subjects: each.message for each in all_problems(self.desk.database)}
