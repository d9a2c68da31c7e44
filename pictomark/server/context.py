"""What every way into a running server shares: the database, and the one path of submission."""

from threading import Event

from pictomark.db.database import Database
from pictomark.exams.exam import Exam
from pictomark.settings import QueueSettings
from pictomark.workers.submitter import Submitter


class AppContext(Submitter):
    def __init__(self, database: Database, settings: QueueSettings) -> None:
        super().__init__(database, settings)
        self.stopping = Event()  # Once it is set, no request waits for a result.

    def create_exam(self, organisation: str, name: str) -> Exam:
        """Or find it, if it exists."""
        return self.submit_with_pictures(organisation, name, [], {}).exam
