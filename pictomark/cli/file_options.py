"""The options that say how to read a response file. `FileOptions.parse` takes their values."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Option

from pictomark.cli.output import printable
from pictomark.progress import stderr

_FILE = "Reading the file"

PictureFolder = Annotated[
    Path | None,
    Option(metavar="DIR", help="Pictures or clips, each named after its prompt_id or question."),
]
PictureFiles = Annotated[
    list[str] | None,
    Option(
        metavar="[QUESTION=]FILE",
        help="The picture of a file with one prompt, or that of a question, as in q2=park.jpg. "
        "May be repeated.",
    ),
]
Columns = Annotated[
    list[str] | None,
    Option(
        metavar="FIELD=TITLE",
        help="Your title for response_id, prompt_id, text, question, min_words or candidate_id, "
        "as in text=Answer. May be repeated.",
        rich_help_panel=_FILE,
    ),
]
Sheet = Annotated[
    str | None,
    Option(metavar="NAME", help="The sheet, if several hold responses.", rich_help_panel=_FILE),
]


def show_notes(notes: Iterable[str]) -> None:
    """Say how the file was read."""
    for note in notes:
        stderr.print(printable(note))
