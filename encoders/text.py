"""Text to sentences and words. Offsets count code points in the text as it was submitted."""

import math
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from sentencex import get_sentence_boundaries

# The networks learn from captions, so a longer run-on sentence is read in equal parts.
MAX_SENTENCE_WORDS = 48
# Sentences are also read together, as many as fit the 64 tokens that the teacher takes in.
MAX_WINDOW_WORDS = 56

# Accents typed apart, soft hyphens and zero-width marks don't end a word.
_LETTERS = r"[^\W_](?:[^\W_]|[\u0300-\u036f\u00ad\u200b-\u200d\u2060]+(?=[^\W_]))*[\u0300-\u036f]*"
_APOSTROPHE = r"['\u2019\u2018`\u00b4]"
_WORD = re.compile(
    rf"{_LETTERS}(?:{_APOSTROPHE}t\b)?|(?<=\w){_APOSTROPHE}(?:s|re|m|ve|ll|d)\b", re.IGNORECASE
)


class Sentence(NamedTuple):
    start: int
    end: int
    words: tuple[str, ...]
    spans: list[tuple[int, int]]


def normalise(word: str) -> str:
    """The form under which a word is looked up: lower case, with no accents."""
    if word.isascii():
        return word.lower().replace("`", "'")
    plain = unicodedata.normalize("NFKD", re.sub(_APOSTROPHE, "'", word)).casefold()
    return "".join(letter for letter in plain if unicodedata.category(letter) not in ("Mn", "Cf"))


def words_of(text: str) -> list[str]:
    return [normalise(word) for word in _WORD.findall(text)]


def word_spans(text: str) -> list[tuple[int, int]]:
    return [match.span() for match in _WORD.finditer(text)]


def cased_like(written: str, word: str) -> str:
    if written.isupper() and len(written) > 1:
        return word.upper()
    return word.capitalize() if written[0].isupper() else word


def join_words(words: list[str] | tuple[str, ...]) -> str:
    return " ".join(words).replace(" '", "'")


def split_sentences(text: str) -> list[Sentence]:
    """Every word of the text falls in exactly one sentence; a text with no words has none."""
    return [
        sentence
        for start, end in _sentence_spans(text)
        for sentence in _read_in_parts(text, start, end)
    ]


def _sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    # Half of a surrogate pair, which JSON can carry, is more than the splitter accepts.
    encodable = text.encode(errors="replace").decode()
    starts = [found["start_index"] for found in get_sentence_boundaries("en", encodable)]
    return zip([0, *starts[1:]], [*starts[1:], len(text)], strict=True)


def _read_in_parts(text: str, start: int, end: int) -> Iterator[Sentence]:
    spans = [match.span() for match in _WORD.finditer(text, start, end)]
    if not spans:
        return
    size = math.ceil(len(spans) / math.ceil(len(spans) / MAX_SENTENCE_WORDS))
    for first in range(0, len(spans), size):
        part = spans[first : first + size]
        stop = spans[first + size][0] if first + size < len(spans) else end
        piece = text[start:stop]
        words = tuple([normalise(text[left:right]) for left, right in part])
        yield Sentence(stop - len(piece.lstrip()), start + len(piece.rstrip()), words, part)
        start = stop
