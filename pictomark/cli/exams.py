"""`pictomark submit` and `pictomark results`."""

from functools import cache
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from encoders.errors import ConflictError
from encoders.progress import stderr
from pictomark.cli import options
from pictomark.cli.output import show_results
from pictomark.cli.storage import INCOMPLETE, open_database, open_exam
from pictomark.formats.picture_folder import read_pictures
from pictomark.formats.responses import read_entries
from workers.settings import QueueSettings

if TYPE_CHECKING:
    from workers.store.database import Database

START_A_WORKER = "If no worker is running, start one with `pictomark serve` or `pictomark worker`."


def submit(
    responses_file: options.ResponsesFile,
    pictures: options.Pictures,
    exam: options.ExamName,
    wait: Annotated[bool, Option("--wait", help="Return once the exam is scored.")] = False,
    revise: Annotated[
        bool, Option("--revise", help="Let a new text replace the one stored under its id.")
    ] = False,
    calibration: options.CalibrationFile = None,
    model: options.ModelFolder = None,
    home: options.Home = None,
    database_url: options.DatabaseUrl = None,
    broker_url: options.BrokerUrl = None,
) -> None:
    """Store a file of responses for the workers to score.

    All of the file is stored, or none of it. Submitting it again is safe.
    --model and --calibration are for a new exam; `pictomark activate` changes them later.
    """
    settings = QueueSettings.resolve(**locals())
    from pictomark.exam_queue import submit_entries, wait_until_scored

    entries = read_entries(responses_file)
    by_prompt = read_pictures(pictures, [entry.response for entry in entries])
    with open_database(settings) as database:
        if calibration or model:
            _require_in_force(database, settings, exam)
        stored = submit_entries(database, settings, exam, entries, by_prompt, revise=revise)
        if wait:
            remind_once = cache(lambda: stderr.print(f"Still waiting. {START_A_WORKER}"))
            wait_until_scored(stored, remind_once)
            stderr.print("All are scored. `pictomark results` shows them.")


def _require_in_force(database: "Database", settings: QueueSettings, name: str) -> None:
    from workers.exams import Exam
    from workers.library import Library

    if exam := Exam.find(database, name):
        asked = Library(database, settings).read(settings.calibration, settings.model)
        if asked.version != exam.current_calibration():
            raise ConflictError(
                f"The exam {name!r} is scored with another calibration, so nothing was stored. "
                "Change it with `pictomark activate`, or leave out --calibration and --model."
            )


def results(
    exam: options.ExamName,
    out: options.Out = None,
    home: options.Home = None,
    database_url: options.DatabaseUrl = None,
) -> None:
    """Show an exam's results so far.

    Results are a table on a terminal and JSON Lines in a pipe, in the order of submission.
    While responses still wait to be scored, the exit status is 3.
    """
    settings = QueueSettings.resolve(**locals())
    from workers.outcomes import outcomes

    with open_exam(settings, exam) as stored:
        # Counted on both sides, so that no batch or revision meanwhile can hide a gap.
        waiting = stored.waiting()
        show_results(outcomes(stored), out)
        if waiting := max(waiting, stored.waiting()):
            stderr.print(f"Incomplete: {waiting:,} still waiting to be scored. {START_A_WORKER}")
        stored.require_no_failures()
    if waiting:
        raise Exit(INCOMPLETE)
