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
    Option(
        metavar="DIR",
        help="Pictures, clips or folders, each named after its prompt_id or question.",
    ),
]
PictureFiles = Annotated[
    list[str] | None,
    Option(
        metavar="[QUESTION=]FILE",
        help="The picture of a file with one prompt, or that of a question, as in q2=park.jpg. "
        "A folder gives several pictures, in order. May be repeated.",
    ),
]
Tasks = Annotated[
    list[str] | None,
    Option(
        metavar="[PROMPT=]TASK",
        help="describe, story, compare, chart or creative, for every prompt or for one. By "
        "default it is worked out from the question and the pictures. May be repeated.",
    ),
]
PromptsFile = Annotated[
    Path | None,
    Option(
        metavar="FILE",
        help="The prompts' tasks, panels, key points and model answers. `pictomark prompts` "
        "writes one to edit.",
    ),
]
Columns = Annotated[
    list[str] | None,
    Option(
        metavar="FIELD=TITLE",
        help="Your file's column for response_id, prompt_id, text, question, min_words or "
        "candidate_id, as in text=Answer. Give text once for each column of responses.",
        rich_help_panel=_FILE,
    ),
]
Sheet = Annotated[
    str | None,
    Option(metavar="NAME", help="The sheet, if several hold responses.", rich_help_panel=_FILE),
]
Encoding = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="The file's encoding, if it is neither Unicode nor Windows-1252: cp1250, cp932, gbk…",
        rich_help_panel=_FILE,
    ),
]


def show_notes(notes: Iterable[str]) -> None:
    """Say how the file was read."""
    for note in notes:
        stderr.print(printable(note))
