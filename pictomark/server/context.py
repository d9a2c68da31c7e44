"""What every way into a running server shares: the database, and the one path of submission."""

from asyncio import Semaphore
from collections import defaultdict
from collections.abc import Callable
from threading import Event
from typing import TypeVar

from fastapi.concurrency import run_in_threadpool

from pictomark.db.database import Database
from pictomark.exams.errands import ErrandKind
from pictomark.exams.exam import Exam
from pictomark.exams.prompts import StoredPrompt, question_of
from pictomark.exams.submission import store_submission
from pictomark.scoring.prompts import PromptSummary
from pictomark.server.waiting import WaitingRoom
from pictomark.settings import QueueSettings
from pictomark.workers.status import living_workers
from pictomark.workers.submitter import Submitter

THREADS_PER_ORGANISATION = 4
T = TypeVar("T")


class AppContext(Submitter):
    def __init__(self, database: Database, settings: QueueSettings) -> None:
        super().__init__(database, settings)
        self.stopping = Event()  # Once it is set, no request waits for a result.
        self.waiting_room = WaitingRoom(self.stopping, self.in_turn)
        self._turns: dict[str, Semaphore] = defaultdict(lambda: Semaphore(THREADS_PER_ORGANISATION))

    async def in_turn(self, organisation: str, work: Callable[[], T]) -> T:
        """In one of the organisation's few threads, so that its rush leaves others theirs."""
        async with self._turns[organisation]:
            return await run_in_threadpool(work)

    def create_exam(self, organisation: str, name: str) -> Exam:
        """Or find it, if it exists."""
        return store_submission(self.artifacts, organisation, name, [], {}).exam

    def summary(self, exam: Exam, prompt: StoredPrompt) -> PromptSummary | None:
        """What scoring makes of a prompt, or None if no worker is free to say."""
        if not living_workers(self.database):
            return None
        given = {
            "name": prompt.name,
            "prompt": prompt.version,
            "question": question_of(exam, prompt),
        }
        given["calibration"] = exam.current_calibration()
        found = self.ask(exam, ErrandKind.SUMMARISE, given)
        return PromptSummary.model_validate(found) if found else None
