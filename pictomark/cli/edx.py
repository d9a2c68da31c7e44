"""`pictomark destinations add-edx` and `edx-changes`."""

import json
import os
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer, prompt

from pictomark.cli import options
from pictomark.cli.destinations import AllowHttp, Number
from pictomark.cli.settings_options import EXAMS, with_settings
from pictomark.cli.storage import open_database
from pictomark.cli.tables import print_table
from pictomark.errors import InputError
from pictomark.formats.picture_folder import picture_files, prompt_name, read_pictures_there
from pictomark.progress import stderr
from pictomark.settings import QueueSettings

PASSWORD_VARIABLE = "PICTOMARK_EDX_PASSWORD"
app = Typer()


@app.command()
@with_settings(EXAMS)
def add_edx(
    settings: QueueSettings,
    url: Annotated[str, Argument(metavar="URL", help="The LMS, or the old XQueue service.")],
    queue: Annotated[str, Option(metavar="NAME", help="The problems' queuename.")],
    username: Annotated[str, Option(metavar="NAME", help="The grader's account there.")],
    exam: options.ExamName,
    pictures: Annotated[
        Path | None,
        Option(metavar="DIR", help="Add each picture as a prompt. A new exam is made if needed."),
    ] = None,
    points: Annotated[
        int | None,
        Option(min=1, max=10_000, metavar="N", help="What each problem is worth, for XQueue."),
    ] = None,
    allow_http: AllowHttp = False,
) -> None:
    """Grade an Open edX queue. Run it again to change the login or to add pictures.

    It asks for the password, unless that is in PICTOMARK_EDX_PASSWORD.
    """
    from pictomark.exams.artifacts import ArtifactStore
    from pictomark.exams.exam import Exam
    from pictomark.exams.submission import store_submission
    from pictomark.server.edx.registration import checked_queue, register

    prompts = {}
    if pictures:
        if not (names := set(map(prompt_name, picture_files(pictures)))):
            raise InputError(f"{pictures} has no pictures.")
        prompts = read_pictures_there(pictures, sorted(names))
    checked = checked_queue(url, queue, username, _password(), points, allow_http)
    with open_database(settings) as database:
        if prompts:
            store_submission(
                ArtifactStore(database, settings), settings.organisation, exam, [], prompts
            )
        number = register(checked, Exam.named(database, settings.organisation, exam))
    stderr.print(
        f"Logged in to {checked.account.generation}. "
        f"`pictomark serve` grades the queue, as destination {number}."
    )


def _password() -> str:
    """Never an option, which would show in the shell's history and the list of processes."""
    if password := os.environ.get(PASSWORD_VARIABLE):
        return password
    if not sys.stdin.isatty():
        raise InputError(f"Put the password in {PASSWORD_VARIABLE}, or run this in a terminal.")
    return str(prompt("Password", hide_input=True, err=True))


@app.command()
@with_settings(EXAMS)
def edx_changes(
    settings: QueueSettings,
    number: Number,
    done: Annotated[
        list[str] | None,
        Option(metavar="RESPONSE", help="Its grade has been changed there. Repeat for more."),
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """List the grades to change by hand, because Open edX takes no second result."""
    from pictomark.entries import require_name
    from pictomark.exams.delivery.destinations import destination_numbered
    from pictomark.server.edx.changes import changes_due, record_changes_made
    from pictomark.server.edx.queues import EDX

    for name in done or ():
        require_name("response_id", name)
    with open_database(settings) as database:
        destination = destination_numbered(database, settings.organisation, number)
        if destination.kind != EDX:
            raise InputError(f"Destination {number} isn't an Open edX queue.")
        if done:
            record_changes_made(database, destination, done)
        changes = changes_due(database, destination)
    if as_json:
        print(json.dumps([change._asdict() for change in changes]))
    else:
        rows = [[*ids, f"{before:.0%}", f"{now:.0%}"] for *ids, before, now in changes]
        titles = "Response", "Candidate", "Prompt", "In Open edX", "Should be"
        print_table(titles, rows, "No grade needs changing.")
