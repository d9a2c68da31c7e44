"""`pictomark destinations`: where results go."""

from dataclasses import astuple
from typing import Annotated

from typer import Argument, Option, Typer

from pictomark.cli.settings_options import EXAMS, with_settings
from pictomark.cli.storage import open_database
from pictomark.cli.tables import print_table
from pictomark.errors import ConflictError
from pictomark.progress import stderr
from pictomark.settings import QueueSettings

app = Typer(no_args_is_help=True, help="Register where results go, and see what hasn't arrived.")
Number = Annotated[int, Argument(metavar="DESTINATION", min=1, max=2**31, help="Its number.")]
AllowHttp = Annotated[
    bool, Option("--allow-http", help="Accept an unencrypted address on another machine.")
]


@app.command()
@with_settings(EXAMS)
def add_webhook(
    settings: QueueSettings,
    url: Annotated[
        str, Argument(metavar="URL", help="The address that gets a POST for each result.")
    ],
    exam: Annotated[
        str | None, Option(metavar="NAME", help="Send only this exam's results.")
    ] = None,
    allow_http: AllowHttp = False,
) -> None:
    """Send every new result and verdict to an address, and print the secret that signs them."""
    from pictomark.exams.exam import Exam
    from pictomark.server import webhooks

    with open_database(settings) as database:
        only = None if exam is None else Exam.named(database, settings.organisation, exam)
        added = webhooks.add_webhook(database, settings.organisation, url, only, allow_http)
    print(added.settings["secret"])
    stderr.print(
        f"Destination {added.id} is added. The receiver needs this secret to check signatures."
    )


@app.command("list")
@with_settings(EXAMS)
def list_(settings: QueueSettings) -> None:
    """List the destinations, and the deliveries that have gone wrong."""
    from pictomark.exams.delivery.destinations import destinations_of
    from pictomark.exams.delivery.outbox import DeliveryStage, unsent_to
    from pictomark.exams.delivery.problems import problems_of

    rows: list[list[object]] = []
    troubles: list[list[object]] = []
    problems: list[tuple[object, ...]] = []
    with open_database(settings) as database:
        for each in destinations_of(database, settings.organisation):
            counts, troubled = unsent_to(database, each.id)
            stages = [
                counts.get(stage, 0)
                for stage in (DeliveryStage.PENDING, DeliveryStage.HELD, DeliveryStage.FAILED)
            ]
            rows.append([each.id, each.kind, each.shown_address, *stages])
            troubles += [[each.id, *trouble] for trouble in troubled]
            problems += map(astuple, problems_of(each))
    titles = "Destination", "Kind", "Address", "Pending", "Held", "Failed"
    print_table(titles, rows, "There are no destinations yet.")
    if troubles:
        print()
        print_table(
            ("Destination", "Exam", "Response", "State", "Attempts", "Last error"), troubles
        )
    if problems:
        print()
        print_table(("Destination", "Problem", "With"), problems)


@app.command()
@with_settings(EXAMS)
def retry(settings: QueueSettings, number: Number) -> None:
    """Send the failed deliveries again now."""
    from pictomark.exams.delivery.destinations import destination_numbered
    from pictomark.exams.delivery.outbox import retry_deliveries

    with open_database(settings) as database:
        destination = destination_numbered(database, settings.organisation, number)
        stderr.print(f"{retry_deliveries(database, destination.id):,} will be sent again.")


@app.command()
@with_settings(EXAMS)
def dismiss(settings: QueueSettings, number: Number) -> None:
    """Clear the list of problems. If a problem happens again, it is listed again."""
    from pictomark.exams.delivery.destinations import destination_numbered
    from pictomark.exams.delivery.problems import dismiss_problems

    with open_database(settings) as database:
        dismiss_problems(database, destination_numbered(database, settings.organisation, number))
    stderr.print(f"Destination {number} has no problems listed now.")


@app.command()
@with_settings(EXAMS)
def remove(
    settings: QueueSettings,
    number: Number,
    drop_unsent: Annotated[
        bool, Option("--drop-unsent", help="Remove it even if some results haven't reached it.")
    ] = False,
) -> None:
    """Stop sending results to a destination. The results are kept."""
    from pictomark.exams.delivery.destinations import destination_numbered, remove_destination
    from pictomark.exams.delivery.outbox import unsent_to

    with open_database(settings) as database:
        destination = destination_numbered(database, settings.organisation, number)
        if (unsent := sum(unsent_to(database, number)[0].values())) and not drop_unsent:
            raise ConflictError(f"{unsent:,} results haven't reached it. Add --drop-unsent.")
        remove_destination(database, destination)
    stderr.print(f"Destination {number} is removed.")
