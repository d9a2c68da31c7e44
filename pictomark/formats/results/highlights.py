"""A learner's text as HTML, with its key points, doubtful sentences and suspect words marked.

A page that shows it needs the rules in highlights.css.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial

from markupsafe import Markup, escape

from pictomark.formats.results.wording import as_shown, describe_suspect
from pictomark.scoring.results import Result, SentenceScore

DOUBTFUL_BELOW = 0.5
ONLY_THE_DOUBTFUL = {"doubtful": DOUBTFUL_BELOW}
Span = tuple[int, int, str, str]  # Where it starts and ends, and its opening and closing tags.


def highlighted(
    text: str, result: Result, shades: Mapping[str, float] = ONLY_THE_DOUBTFUL
) -> Markup:
    """All of the text is escaped. With its tags taken out, the HTML reads as the text again.

    A sentence gets the first class in `shades` whose relevance it falls short of.
    """
    result = as_shown(result)
    words = [
        (each.start, each.end, _tag("mark", "suspect", describe_suspect(each)), "</mark>")
        for each in result.suspect_words
    ]
    sentences = [
        (each.start, each.end, _tag("span", shade, _alone(each)), "</span>")
        for each in result.sentences
        if (shade := next((name for name, top in shades.items() if each.relevance < top), ""))
    ]
    points = [
        (each.start, each.end, _tag("span", "covered", f"Key point: {each.name}"), "</span>")
        for each in result.points_covered
    ]
    pictured = [
        (each.start, each.end, f'<span data-pictures="{_pictures(each)}">', "</span>")
        for each in result.sentences
        if each.pictures
    ]
    marked: Callable[[int, int], str] = partial(_escaped, text)
    for spans in filter(None, (words, points, sentences, pictured)):  # From the innermost.
        marked = partial(_wrapped, spans, marked)
    return Markup(marked(0, len(text)))


def covered_pieces(text: str, spans: Iterable[tuple[int, int]]) -> Iterator[tuple[str, bool]]:
    """The whole text in pieces, none empty, and whether each is within a span."""
    done = 0
    for start, end in sorted(spans):
        if (start := max(start, done)) < (end := min(end, len(text))):
            if done < start:
                yield text[done:start], False
            yield text[start:end], True
            done = end
    if done < len(text):
        yield text[done:], False


def _escaped(text: str, start: int, end: int) -> str:
    return str(escape(text[start:end]))


def _pictures(sentence: SentenceScore) -> str:
    return f"picture{'s' * (len(sentence.pictures) > 1)} {', '.join(map(str, sentence.pictures))}"


def _wrapped(spans: Iterable[Span], inner: Callable[[int, int], str], start: int, end: int) -> str:
    """Spans are cut to fit, so tags nest properly whatever their offsets."""
    parts = []
    for first, last, opening, closing in sorted(spans):
        if (first := max(first, start)) < (last := min(last, end)):
            parts += [inner(start, first), opening, inner(first, last), closing]
            start = last
    return "".join(parts) + inner(start, end)


def _alone(sentence: SentenceScore) -> str:
    return f"Relevance {sentence.relevance:.0%} when read alone"


def _tag(name: str, kind: str, title: str) -> str:
    return f'<{name} class="{kind}" title="{escape(title)}">'
