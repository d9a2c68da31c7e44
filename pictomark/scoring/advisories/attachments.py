"""An answer that was handed in as a file or a link, which only a person can read."""

import re

from pictomark.scoring.results import Advisory

FILE_ONLY = Advisory(
    "file_only",
    "The response is only a file or a link, with no text.",
)
_LABEL = "Attachments: "
_NO_TEXT = re.compile(rf"{_LABEL}[^\n]{{1,1000}}|https?://\S+(?:[,;]? https?://\S+){{0,9}}")


def file_alone(names: str) -> str:
    """The text that stands for such an answer. It is the line that Moodle writes."""
    return _LABEL + " ".join(names.split())[:1000]


def is_file_alone(text: str) -> bool:
    return bool(_NO_TEXT.fullmatch(text.strip()))
