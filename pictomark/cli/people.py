"""`pictomark people`."""

from typing import Annotated

from typer import Argument, Option, Typer

from pictomark.cli.settings_options import EXAMS, with_settings
from pictomark.cli.storage import open_database
from pictomark.cli.tables import print_table
from pictomark.progress import stderr
from pictomark.server.console import link_to
from pictomark.settings import QueueSettings

app = Typer(no_args_is_help=True, help="Invite, list, reset and remove the console's people.")
Name = Annotated[str, Argument(metavar="NAME", help="The name that they sign in with.")]
Port = Annotated[
    int,
    Option(
        metavar="N",
        envvar="PICTOMARK_PORT",
        help="The port of `serve`, if there is no public address.",
    ),
]


@app.command()
@with_settings(EXAMS)
def invite(
    settings: QueueSettings,
    name: Name,
    administrator: Annotated[
        bool, Option("--administrator", help="They can also set up exams, approve runs and invite.")
    ] = False,
    port: Port = 8_000,
) -> None:
    """Add an examiner, and print the one-time link with which they choose a password."""
    from pictomark.accounts import links
    from pictomark.accounts.people import Role

    role = Role.ADMINISTRATOR if administrator else Role.EXAMINER
    with open_database(settings) as database:
        _print_link(settings, port, links.invite(database, settings.organisation, name, role))


@app.command()
@with_settings(EXAMS)
def reset(settings: QueueSettings, name: Name, port: Port = 8_000) -> None:
    """Cancel someone's password, and print a one-time link with which they choose another."""
    from pictomark.accounts import links
    from pictomark.accounts.people import person_named

    with open_database(settings) as database:
        person = person_named(database, settings.organisation, name)
        _print_link(settings, port, links.reset(database, person))


@app.command("list")
@with_settings(EXAMS)
def list_(settings: QueueSettings) -> None:
    """List an organisation's people."""
    from pictomark.accounts.people import people_of

    with open_database(settings) as database:
        rows = [
            [each.name, each.role, "chosen" if each.has_password else "not chosen yet"]
            for each in people_of(database, settings.organisation)
        ]
    print_table(("Name", "Role", "Password"), rows, "No one has been invited yet.")


@app.command()
@with_settings(EXAMS)
def remove(settings: QueueSettings, name: Name) -> None:
    """Remove someone's account. Their verdicts stay, under their name."""
    from pictomark.accounts.people import person_named, remove_person

    with open_database(settings) as database:
        remove_person(database, person := person_named(database, settings.organisation, name))
    stderr.print(f"{person.name} is removed.")


def _print_link(settings: QueueSettings, port: int, secret: str) -> None:
    from pictomark.accounts.links import LINK_HOURS

    print(link_to(settings.public_url or f"http://127.0.0.1:{port}", secret))
    stderr.print(f"Send this link only to them. It works once, within {LINK_HOURS} hours.")
