"""Arguments and options that several commands share."""

import getpass
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pictomark.errors import InputError

MODEL_PANEL = "Model"

ResponsesFile = Annotated[
    Path,
    Argument(
        metavar="RESPONSES",
        help="A table (CSV, XLSX, JSON Lines) with response_id, prompt_id and text; a Moodle, "
        "Canvas, Microsoft Forms or Google Forms export; or QTI results.",
        show_default=False,
    ),
]
CaptionsFile = Annotated[
    Path,
    Argument(metavar="RESPONSES", help="A response file, or a Flickr or COCO caption file."),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON, not a table.")]
Pictures = Annotated[
    Path, Option(metavar="DIR", help="Pictures or clips, each named after its prompt_id.")
]
ExamName = Annotated[str, Option(metavar="NAME", help="The exam's name.")]
Author = Annotated[
    str | None, Option(metavar="NAME", help="Your name, for the history. By default, your login.")
]
Out = Annotated[
    Path | None,
    Option(
        metavar="FILE",
        help="Write the results to .xlsx, .csv, .html, .jsonl, .json, or .zip for QTI. "
        "NAME.moodle.csv and NAME.canvas.csv are grade imports.",
    ),
]
ModelFolder = Annotated[
    Path | None,
    Option(metavar="DIR", help="A trained model, in place of ours.", rich_help_panel=MODEL_PANEL),
]
CalibrationFile = Annotated[
    Path | None,
    Option(
        metavar="FILE",
        help="A calibration, in place of the model's own.",
        rich_help_panel=MODEL_PANEL,
    ),
]
WordThreshold = Annotated[
    float | None,
    Option(
        metavar="P",
        help="List the words that are at least this likely to be wrong; 0 lists every word.",
        rich_help_panel=MODEL_PANEL,
    ),
]
Where = Annotated[
    list[str] | None,
    Option(metavar="COLUMN=VALUE", help="Keep only these rows. May be repeated."),
]


def author(named: str | None) -> str:
    try:
        return named or getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        raise InputError("Say who you are, with --by.") from None


def conditions(where: list[str] | None) -> dict[str, str]:
    parts = [condition.partition("=") for condition in where or []]
    if not all(column and equals for column, equals, _ in parts):
        raise InputError("--where takes COLUMN=VALUE, as in --where split=dev.")
    return {column: value for column, _, value in parts}
