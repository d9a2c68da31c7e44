"""Matching responses side by side, for the pages and workbooks that only examiners read."""

from collections.abc import Callable, Iterable, Iterator

from markupsafe import Markup

from pictomark.copies.pairs import MatchingPair, Side
from pictomark.copies.passages import Span
from pictomark.formats.results.highlights import covered_pieces
from pictomark.formats.results.rows import MarkedText
from pictomark.templating import templates_in

_OF_A_SIDE = ("response_id", "candidate_id", "prompt_id", "text")
PAIR_TITLES = ("match", *_OF_A_SIDE, *(f"other_{name}" for name in reversed(_OF_A_SIDE)))


def pair_sections(pairs: Iterable[MatchingPair], link: Callable[[Side], str]) -> Iterator[Markup]:
    """`link` gives a response's address, if it has one. The page needs the rules in pairs.css."""
    template = templates_in(__package__, ".").get_template("pair.html")
    return (Markup(template.render(pair=e, link=link, pieces=covered_pieces)) for e in pairs)


def pair_rows(pairs: Iterable[MatchingPair]) -> Iterator[list[object]]:
    """The two texts are in neighbouring cells."""
    for pair in pairs:
        left, right = (
            [side.response_id, side.candidate, side.prompt_id, _marked(side.text, spans)]
            for side, spans in pair.sides()
        )
        yield [pair.title, *left, *reversed(right)]


def _marked(text: str, spans: list[Span]) -> MarkedText:
    marked = MarkedText(text)
    marked.covered = spans
    return marked
