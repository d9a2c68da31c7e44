"""The options that only set a setting, such as --home. `with_settings` adds them to a command."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from pictomark.cli.options import MODEL_PANEL

_STORAGE_PANEL = "Storage and queue"
_OPTIONS = {
    "second_reader": Annotated[
        bool | None,
        Option(
            "--second-reader/--no-second-reader",
            help="Let a larger model, SigLIP 2, read the doubtful responses again. On by default.",
            show_default=False,
            rich_help_panel=MODEL_PANEL,
        ),
    ],
    "encoder_dir": Annotated[
        Path | None,
        Option(
            metavar="DIR",
            help="A folder with SigLIP 2's files, for a machine without a network.",
            rich_help_panel=MODEL_PANEL,
        ),
    ],
    "organisation": Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="The organisation, if several share the database (PICTOMARK_ORGANISATION).",
            rich_help_panel=_STORAGE_PANEL,
        ),
    ],
    "home": Annotated[
        Path | None,
        Option(
            metavar="DIR", help="The data folder (PICTOMARK_HOME).", rich_help_panel=_STORAGE_PANEL
        ),
    ],
    "database_url": Annotated[
        str | None,
        Option(
            metavar="URL",
            help="A postgresql:// URL (PICTOMARK_DATABASE_URL). By default, SQLite in the data "
            "folder.",
            rich_help_panel=_STORAGE_PANEL,
        ),
    ],
    "broker_url": Annotated[
        str | None,
        Option(
            metavar="URL",
            help="A redis:// URL (PICTOMARK_BROKER_URL). By default, files in the data folder.",
            rich_help_panel=_STORAGE_PANEL,
        ),
    ],
}

DATABASE = ("home", "database_url")
EXAMS = ("organisation", *DATABASE)
ENCODER = ("encoder_dir", "home")
READERS = ("second_reader", *ENCODER)
BROKER = ("broker_url",)

Command = Callable[..., None]


def with_settings(*groups: tuple[str, ...]) -> Callable[[Command], Command]:
    """Give a command these groups of options, and pass it `settings` in their place.

    `settings` is the command's first parameter, and its annotation says which class to make.
    The command's own options count too, where they have a setting's name, as --model has.
    """
    added = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=option)
        for name, option in _OPTIONS.items()
        if any(name in group for group in groups)
    ]

    def decorate(command: Command) -> Command:
        first, *own = signature(command).parameters.values()

        @wraps(command)
        def run(**given: Any) -> None:
            settings = first.annotation.resolve(**given)
            command(settings, **{each.name: given[each.name] for each in own})

        # Typer makes the command line from these two.
        shown = signature(command).replace(parameters=[*own, *added])
        run.__signature__ = shown  # type: ignore[attr-defined]
        run.__annotations__ = {name: each.annotation for name, each in shown.parameters.items()}
        return run

    return decorate
