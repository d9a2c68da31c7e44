"""`pictomark status`, `retry`, `backup` and `restore`."""

import json
from dataclasses import asdict, astuple
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from pictomark.cli import options
from pictomark.cli.settings_options import DATABASE, EXAMS, with_settings
from pictomark.cli.storage import open_database, open_exam
from pictomark.cli.tables import print_table
from pictomark.progress import stderr
from pictomark.settings import QueueSettings

if TYPE_CHECKING:
    from pictomark.workers.status import Status

BackupFile = Annotated[Path, Argument(metavar="FILE", help="The backup.")]


@with_settings(DATABASE)
def status(settings: QueueSettings, as_json: options.AsJson = False) -> None:
    """Show the backlog, the oldest wait, the workers and the failures."""
    from pictomark.workers.status import read_status

    with open_database(settings) as database:
        now = read_status(database)
    if as_json:
        print(json.dumps(asdict(now)))
    else:
        _show_status(now)


def _show_status(now: "Status") -> None:
    oldest = f"; the oldest has waited {_duration(now.oldest_wait_seconds)}" if now.backlog else ""
    remedy = "Start one with `pictomark serve` or `pictomark worker`."
    if now.write_problem:
        print(f"Problem     {now.write_problem}")
        remedy = "Workers can't work or report until they can write to the database."
    print(f"Backlog     {now.backlog:,}{oldest}")
    print(f"Re-scoring  {now.rescoring_backlog:,}")
    print(f"Failures    {now.failed:,}{'. `pictomark retry` tries them again.' * bool(now.failed)}")
    print(f"Deliveries  {now.deliveries_pending:,} pending, {now.deliveries_failed:,} failed")
    print(f"Workers     {len(now.workers) or f'none. {remedy}'}")
    print(f"Last night  {now.last_night or 'none yet. `pictomark serve` runs the schedule.'}")
    workers = [
        (
            *(each.host, str(each.pid), each.device, _duration(each.up_seconds)),
            "stalled"
            if now.write_problem
            else each.problem or ("scoring" if each.busy else "idle"),
        )
        for each in now.workers
    ]
    for titles, rows in (
        (("Exam", "Waiting"), list(now.backlog_by_exam.items())),
        (("Worker's host", "Process", "Device", "Up for", "State"), workers),
        (("Exam", "Failed response", "Reason"), list(map(astuple, now.failures))),
        (("Destination", "Problem", "With"), list(map(astuple, now.destination_problems))),
        (("Open run", "Exam", "State"), list(map(astuple, now.open_runs))),
    ):
        if rows:
            print()
            print_table(titles, rows)


def _duration(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))


@with_settings(EXAMS)
def retry(settings: QueueSettings, exam: options.ExamName) -> None:
    """Try again to score the responses that failed. Those with a result wait for the next run."""
    with open_exam(settings, exam) as stored:
        stderr.print(f"{stored.retry():,} response(s) will be tried again.")


@with_settings(DATABASE)
def backup(settings: QueueSettings, file: BackupFile) -> None:
    """Copy the embedded database into one file. You don't need to stop the workers."""
    from pictomark.db.backup import back_up

    with open_database(settings) as database:
        back_up(database, file)
    stderr.print(f"Wrote {file}. It holds candidates' texts, so keep it private.")


@with_settings(DATABASE)
def restore(settings: QueueSettings, file: BackupFile) -> None:
    """Put a backup into a data folder that has no exams yet."""
    from pictomark.db import backup

    with open_database(settings) as database:
        backup.restore(database, file)
        stderr.print(f"Restored {file} into {database}.")
