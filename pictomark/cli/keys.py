"""`pictomark keys`."""

from typing import Annotated

from typer import Argument, Option, Typer

from pictomark.cli.settings_options import EXAMS, with_settings
from pictomark.cli.storage import open_database
from pictomark.cli.tables import print_table
from pictomark.progress import stderr
from pictomark.settings import QueueSettings

app = Typer(no_args_is_help=True, help="Make, list and revoke the HTTP API's keys.")


@app.command()
@with_settings(EXAMS)
def create(
    settings: QueueSettings,
    name: Annotated[str, Argument(metavar="NAME", help="What it is for.")],
    metrics: Annotated[
        bool, Option("--metrics", help="Make a key that can only read /metrics.")
    ] = False,
) -> None:
    """Make and print a new key for one organisation's exams."""
    from pictomark.accounts.keys import create_key

    with open_database(settings) as database:
        print(create_key(database, settings.organisation, name, metrics))
    stderr.print("Keep this key secret. Only its hash is stored, so it can't be shown again.")


@app.command("list")
@with_settings(EXAMS)
def list_(settings: QueueSettings) -> None:
    """List an organisation's keys."""
    from pictomark.accounts.keys import keys_of
    from pictomark.exams.outcomes import iso_time

    with open_database(settings) as database:
        rows = [
            [key.id, key.name, "metrics" if key.for_metrics else "exams"]
            + [when and iso_time(when)[:10] for when in (key.made_at, key.revoked_at)]
            for key in keys_of(database, settings.organisation)
        ]
    print_table(("Key", "Name", "Opens", "Made", "Revoked"), rows, "There are no keys yet.")


@app.command()
@with_settings(EXAMS)
def revoke(
    settings: QueueSettings,
    number: Annotated[int, Argument(metavar="KEY", min=1, max=2**31, help="Its number.")],
) -> None:
    """Stop a key from working, at once."""
    from pictomark.accounts.keys import revoke_key

    with open_database(settings) as database:
        revoke_key(database, settings.organisation, number)
    stderr.print(f"Key {number} is revoked.")
