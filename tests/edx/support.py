"""Pictomark's side of a queue, a step at a time."""

from pictomark.connectors.edx.puller import Puller
from pictomark.connectors.edx.queues import registered_queues
from pictomark.connectors.edx.registration import checked_queue, register
from pictomark.serving import SENDERS
from workers.delivery.courier import Courier
from workers.delivery.outbox import unsent_to
from workers.delivery.problems import all_problems
from workers.overrides import override

PASSWORD, QUEUE = "pass wörd&", "pictures"


class Grader:
    def __init__(self, desk, gateway, url, queue=QUEUE, points=None):
        self.desk, self.gateway, self.puller = desk, gateway, Puller(gateway)
        exam = desk.submit([]).exam
        self.number = register(checked_queue(url, queue, "grader", PASSWORD, points), exam)

    @property
    def destination(self):
        return registered_queues(self.desk.database, only=self.number)[0]

    def pull(self):
        assert any(not self.puller.pull(self.destination) for _ in range(50)), "It never rests."

    def deliver(self):
        Courier(self.gateway.library, SENDERS).serve(self.destination)

    def grade(self):
        self.pull()
        self.desk.shift.work()
        self.deliver()

    def override(self, decision, mark=None):
        [name], desk = self.desk.records(), self.desk
        override(desk.library, desk.exam, name, decision, mark, examiner="E", reason="Private.")
        self.deliver()
        return name

    def unsent(self):
        return unsent_to(self.desk.database, self.number)

    def problems(self):
        return {each.subjects: each.message for each in all_problems(self.desk.database)}
