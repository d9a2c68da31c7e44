"""`pictomark submit` and `pictomark results`."""

from contextlib import closing
from functools import cache
from typing import Annotated

from typer import Exit, Option

from encoders.progress import stderr
from pictomark.cli import options
from pictomark.cli.output import show_results
from workers.settings import QueueSettings

INCOMPLETE = 3
START_A_WORKER = "If no worker is running, start one with `pictomark serve` or `pictomark worker`."


def submit(
    responses_file: options.ResponsesFile,
    pictures: options.Pictures,
    exam: options.ExamName,
    wait: Annotated[bool, Option("--wait", help="Return once the exam is scored.")] = False,
    home: options.Home = None,
    database_url: options.DatabaseUrl = None,
    broker_url: options.BrokerUrl = None,
) -> None:
    """Store a file of responses for the workers to score.

    All of the file is stored, or none of it. Submitting it again is safe.
    """
    settings = QueueSettings.resolve(**locals())
    from pictomark.exam_queue import submit_file, wait_until_scored
    from workers.database import Database
    from workers.exams import Exam

    submit_file(settings, responses_file, pictures, exam)
    if wait:
        remind_once = cache(lambda: stderr.print(f"Still waiting. {START_A_WORKER}"))
        with closing(Database(settings)) as database:
            wait_until_scored(Exam(database, exam), remind_once)
        stderr.print("All are scored. `pictomark results` shows them.")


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
    from workers.database import Database
    from workers.exams import Exam

    with closing(Database(settings)) as database:
        stored = Exam(database, exam)
        # Counted first, so that a batch finishing meanwhile can't hide a gap in the output.
        waiting = stored.waiting()
        show_results(stored.results(), out)
        if waiting:
            stderr.print(f"Incomplete: {waiting:,} still waiting to be scored. {START_A_WORKER}")
        stored.require_no_failures()
    if waiting:
        raise Exit(INCOMPLETE)
