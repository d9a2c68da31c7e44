"""What the learner wrote, without what a platform puts into the same cell."""

import re

from pictomark.formats.rich_text import plain_text
from pictomark.scoring.advisories.attachments import file_alone

MAX_MARKUP_LENGTH = 500_000
_NO_ANSWER = frozenset({"<unanswered>", "<no answer>", "[none given]", "[no answer]"})
_EMBEDDED = re.compile(r"<(?:img|video|audio|object|embed|iframe)\b", re.IGNORECASE)
# Moodle ends an essay with "Attachments: a.txt (39 bytes)", in the site's language.
_SIZE = re.compile(r"\.\w{1,5} \(\d[\d.,]*\s?[^\W\d]{1,8}\)$")
_LABEL = re.compile(
    r"Attachments: |^[^\W\d]{2,20}(?: [^\W\d]{2,20}){0,2}\s?[:\uff1a] ?"
    r"|(?<=[.!?])[^\W\d]{2,20}\s?: "
)


def answer_in(cell: str) -> str:
    """An answer that is only a file names that file, so that it isn't taken for a blank."""
    if len(cell) > MAX_MARKUP_LENGTH:  # It is refused for its length.
        return cell
    text = plain_text(cell)
    if not text and _EMBEDDED.search(cell):
        return file_alone("a picture or recording in the answer box")
    if "<" in cell or "[" in cell:
        text = "" if text.strip().casefold() in _NO_ANSWER else text
    if _SIZE.search(text[-60:].rstrip()):
        above, newline, last = text.rstrip().rpartition("\n")
        labels = list(_LABEL.finditer(last))
        if label := next((each for each in labels if each[0] == "Attachments: "), None) or next(
            reversed(labels), None
        ):
            written = (above + newline + last[: label.start()]).rstrip()
            return written or file_alone(last[label.end() :])
    return text


def gist(text: str) -> str:
    """What stays the same however an answer was downloaded, saved or read before."""
    return " ".join(answer_in(text).split()).removeprefix("'")
