"""The words of an answer that was typed into a rich-text editor."""

import re
from html.parser import HTMLParser

_BLOCKS = frozenset(
    {"p", "div", "br", "li", "tr", "td", "th", "blockquote", "pre", "h1", "h2", "h3", "h4", "h5"}
)
_UNSEEN = frozenset({"script", "style"})
# A learner who types "a < b" or "<cat>" into a plain box has written no markup.
_MARKUP = re.compile(r"</[\w:]{1,20}>|<(?:br|p|img)\b[^<>]*>|&(?:nbsp|amp|lt|gt|quot|#\d+);", re.I)


class _Words(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.lines: list[list[str]] = [[]]
        self._unseen = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)
        self._unseen = tag in _UNSEEN

    def handle_endtag(self, tag: str) -> None:
        self._unseen = False
        if tag.rpartition(":")[2] in _BLOCKS:
            self.lines.append([])

    def handle_data(self, data: str) -> None:
        if not self._unseen:
            self.lines[-1].append(data)


def plain_text(answer: str) -> str:
    """Each paragraph becomes a line. An answer without markup stays exactly as it is."""
    if not _MARKUP.search(answer):
        return answer
    parser = _Words()
    # The parser gives up at a marked section that it doesn't know.
    parser.feed(answer.replace("<![", "&lt;!["))
    parser.close()
    return "\n".join(filter(None, (" ".join("".join(line).split()) for line in parser.lines)))
