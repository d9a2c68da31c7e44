"""Sending responses to the workers, and waiting for them."""

import math
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from encoders.progress import progress_bar, stderr
from pictomark.formats.picture_folder import read_pictures
from pictomark.formats.responses import read_responses
from workers.broker import celery_app, wake_workers
from workers.database import Database
from workers.exams import Exam
from workers.settings import QueueSettings
from workers.submission import store_submission

MAX_WORKERS_WOKEN = 32
POLL_SECONDS = 0.2
PATIENCE_SECONDS = 20


def submit_file(settings: QueueSettings, path: Path, picture_folder: Path, exam: str) -> None:
    responses = read_responses(path)
    pictures = read_pictures(picture_folder, responses)
    with closing(Database(settings)) as database:
        new = store_submission(database, exam, responses, pictures)
    stderr.print(
        f"Stored for the exam {exam!r}: {new:,} new, {len(responses) - new:,} already there."
    )
    batches = math.ceil(len(responses) / settings.batch_size)
    if not wake_workers(celery_app(settings), min(batches, MAX_WORKERS_WOKEN)):
        stderr.print(
            "The broker is down or refused us: check the address and password in "
            "PICTOMARK_BROKER_URL. Nothing is lost: the responses wait until a worker can use it."
        )


def wait_until_scored(exam: Exam, on_stall: Callable[[], None]) -> None:
    """`on_stall` is called whenever nothing has been scored for a while."""
    waiting, since = exam.waiting(), time.monotonic()
    with progress_bar("Scoring", waiting) as advance:
        while waiting:
            time.sleep(POLL_SECONDS)
            before, waiting = waiting, exam.waiting()
            if waiting != before:
                advance(before - waiting)
                since = time.monotonic()
            elif time.monotonic() - since > PATIENCE_SECONDS:
                on_stall()
                since = time.monotonic()
    exam.require_no_failures()
