"""What a grader can ask of one queue, in the same terms for both generations."""

import json
from dataclasses import dataclass
from typing import Self

from pictomark.db.database import Database
from pictomark.db.delivery_tables import destinations
from pictomark.errors import ServiceError
from pictomark.exams.delivery.destinations import Destination, destinations_where
from pictomark.server.edx.items import Item
from pictomark.server.edx.session import Account, Generation, session_of

EDX = "edx"
CORRECT_FROM = 0.5  # It only chooses between the LMS's tick and its cross.
_NO_SUCH_QUEUE = "XQueue has no queue of that name."
_REFUSALS = {
    "Incorrect key for submission": "Its lease lapsed. It is graded when it is next offered.",
    "Submission does not exist": "Open edX no longer has the submission.",
}


def registered_queues(database: Database, only: int | None = None) -> list[Destination]:
    numbered = [] if only is None else [destinations.c.id == only]
    return destinations_where(database, destinations.c.kind == EDX, *numbered)


@dataclass(frozen=True)
class Queue:
    account: Account
    name: str
    points: int | None  # What its problems are worth. Only XQueue needs to be told.

    @classmethod
    def of(cls, destination: Destination) -> Self:
        stored = destination.settings
        generation = Generation(stored["generation"])
        account = Account(destination.address, generation, stored["username"], stored["password"])
        return cls(account, stored["queue"], stored["points"])

    def as_settings(self) -> dict[str, object]:
        login = {"username": self.account.username, "password": self.account.password}
        generation = self.account.generation
        return login | {"generation": generation, "queue": self.name, "points": self.points}

    def check(self) -> None:
        """That the account may pull, without taking anything."""
        session = session_of(self.account)
        if self.account.generation is Generation.XQUEUE:
            if not session.call("GET", "get_queuelen", {"queue_name": self.name}).ok:
                raise ServiceError(_NO_SUCH_QUEUE)
        # It looks at the account before it misses the queue's name.
        elif (answer := session.call("GET", "get_submission", {})).code is None:
            raise ServiceError(f"Open edX can't serve its queues (HTTP {answer.status}).")

    def take(self) -> Item | None:
        answer = session_of(self.account).call("GET", "get_submission", {"queue_name": self.name})
        if answer.ok:
            return Item.parse(answer.content)
        if answer.content.endswith("is empty"):
            return None
        if answer.content.endswith("not found"):
            raise ServiceError(_NO_SUCH_QUEUE)
        raise ServiceError(f"Open edX couldn't hand out a submission (HTTP {answer.status}).")

    def grade(self, header: str, share: float, feedback: str) -> None:
        """`share` runs from 0 to 1. XQueue takes points, and edx-submissions that fraction."""
        score = round(share * (self.points or 1), 6)
        self._put(header, {"correct": share >= CORRECT_FROM, "score": score, "msg": feedback})

    def hand_back(self, header: str) -> None:
        """Send an item to the back of the queue, ungraded.

        edx-submissions does that with a score that is no number. The fifth time, it marks the item
        as failed, for an administrator to reset. XQueue would pass such a score to the LMS, but
        there an unanswered item is in no other's way.
        """
        if self.account.generation is Generation.SUBMISSIONS:
            self._put(header, {"correct": False, "score": "ungraded", "msg": "<p>Ungraded.</p>"})

    def _put(self, header: str, result: dict[str, object]) -> None:
        fields = {"xqueue_header": header, "xqueue_body": json.dumps(result)}
        if not (answer := session_of(self.account).call("POST", "put_result", fields)).ok:
            unknown = f"Open edX didn't take the result (HTTP {answer.status})."
            raise ServiceError(_REFUSALS.get(answer.content, unknown))
