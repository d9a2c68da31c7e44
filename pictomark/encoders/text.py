"""Text to sentences and words. Offsets count code points in the text as it was submitted."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import pairwise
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
# Shortcuts for the commonest texts: those with no accent or apostrophe, and lone short sentences.
_PLAIN, _PLAIN_WORD = re.compile(r"[\x00-&(-_a-\x7f]*"), re.compile("[a-z0-9]+")
_ONE_SENTENCE = re.compile(r"[a-zA-Z0-9 ,'-]*+(?:[.!?] *+)?")


class Sentence(NamedTuple):
    start: int
    end: int
    words: tuple[str, ...]

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Its words' places. Few sentences are ever asked for them."""
        return [match.span() for match in _WORD.finditer(text, self.start, self.end)]


def normalise(word: str) -> str:
    """The form under which a word is looked up: lower case, with no accents."""
    if word.isascii():
        return word.lower().replace("`", "'")
    # Letter by letter: given a run of accents, NFKD sorts it, in quadratic time.
    letters = re.sub(_APOSTROPHE, "'", word)
    plain = "".join([unicodedata.normalize("NFKD", letter) for letter in letters]).casefold()
    return "".join(letter for letter in plain if unicodedata.category(letter) not in ("Mn", "Cf"))


def words_of(text: str) -> list[str]:
    return _words_between(text, 0, len(text))


def _words_between(text: str, start: int, end: int) -> list[str]:
    if _PLAIN.fullmatch(text, start, end):
        return _PLAIN_WORD.findall(text[start:end].lower())
    return [normalise(word) for word in _WORD.findall(text, start, end)]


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


def _sentence_spans(text: str) -> Iterable[tuple[int, int]]:
    if _ONE_SENTENCE.fullmatch(text):
        return [(0, len(text))]
    # Half of a surrogate pair, which JSON can carry, is more than the splitter accepts.
    encodable = text.encode(errors="replace").decode()
    starts = [found["start_index"] for found in get_sentence_boundaries("en", encodable)]
    return zip([0, *starts[1:]], [*starts[1:], len(text)], strict=True)


def _read_in_parts(text: str, start: int, end: int) -> Iterator[Sentence]:
    words = _words_between(text, start, end)
    if len(words) <= MAX_SENTENCE_WORDS:
        if words:
            yield _sentence(text, start, end, words)
        return
    size = math.ceil(len(words) / math.ceil(len(words) / MAX_SENTENCE_WORDS))
    cuts = [match.start() for match in _WORD.finditer(text, start, end)][size::size]
    for number, (left, right) in enumerate(pairwise([start, *cuts, end])):
        yield _sentence(text, left, right, words[number * size : (number + 1) * size])


def _sentence(text: str, start: int, end: int, words: list[str]) -> Sentence:
    piece = text[start:end]
    return Sentence(end - len(piece.lstrip()), start + len(piece.rstrip()), tuple(words))
