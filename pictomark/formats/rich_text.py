"""The words of an answer that was typed into a rich-text editor, or saved as a web page."""

import re
from html.parser import HTMLParser

_BLOCK = "p|div|br|hr|li|ul|ol|dd|dt|table|tr|td|th|blockquote|pre|section|h[1-6]"
_INLINE = "a|b|i|u|s|em|strong|span|font|sub|sup|code|mark|ins|del|body|html|style|script"
_BLOCKS = frozenset(_BLOCK.replace("h[1-6]", "h1|h2|h3|h4|h5|h6").split("|"))
_UNSEEN = frozenset({"script", "style", "title", "xml"})
# A learner who types "a < b" or "<cat>" into a plain box has written no markup. Editors
# put quotation marks around attributes.
_MARKUP = re.compile(
    rf"</(?:\w{{1,9}}:)?(?:{_BLOCK}|{_INLINE})>|<(?:br|p|div) ?/?>"
    r"""|<(?:br|p|div|img)\s[^<>=]*=["'][^<>]*>"""
    r"|&(?:nbsp|amp|lt|gt|quot|apos|[lr][sd]quo|[mn]dash|hellip|\wacute|#\d+|#x[\da-f]+);",
    re.IGNORECASE,
)
_WORDS_CONDITION = re.compile(r"<!\[(?:if [^\]<>]{0,80}|endif)\]>")


class _Words(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.lines: list[list[str]] = [[]]
        self._unseen = ""

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)
        if tag in _UNSEEN:
            self._unseen = self._unseen or tag

    def handle_endtag(self, tag: str) -> None:
        if tag == self._unseen:
            self._unseen = ""
        if tag.rpartition(":")[2] in _BLOCKS:
            self.lines.append([])

    def handle_data(self, data: str) -> None:
        if not self._unseen:
            self.lines[-1].append(data)


def plain_text(answer: str) -> str:
    """Each paragraph becomes a line. An answer without markup stays exactly as it is."""
    if not (("<" in answer or "&" in answer) and _MARKUP.search(answer)):
        return answer
    for tag in _UNSEEN:  # One that is never closed would hide the rest of the answer.
        if f"</{tag}" not in answer.lower():
            answer = re.sub(rf"<(?={tag}\b)", "&lt;", answer, flags=re.IGNORECASE)
    parser = _Words()
    # The parser gives up at a marked section that it doesn't know.
    parser.feed(_WORDS_CONDITION.sub("", answer).replace("<![", "&lt;!["))
    parser.close()
    return "\n".join(filter(None, (" ".join("".join(line).split()) for line in parser.lines)))
