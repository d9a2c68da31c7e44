"""The passages that two texts share. A text is read as its shingles: hashed runs of a few words."""

import re
from collections.abc import Container, Sequence
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

from pictomark.encoders.text import word_spans, words_of

SHINGLE_WORDS = 4
Span = tuple[int, int]


class Shingles(NamedTuple):
    hashes: list[int]
    places: Sequence[int]  # Of the words that they were made from, among all the text's words.


def shingles_of(text: str, question: str) -> Shingles:
    """Without the passages that come from the question, which anyone may repeat."""
    words = words_of(text)
    hashes = _hashes(words)
    if not (asked := shared_passages(hashes, _asked(question))):
        return Shingles(hashes, range(len(words)))
    borrowed = {at for start, end in asked for at in range(start, end)}
    places = [at for at in range(len(words)) if at not in borrowed]
    return Shingles(_hashes([words[at] for at in places]), places)


def shared_passages(
    hashes: Sequence[int], other: Container[int], fewest_words: int = SHINGLE_WORDS
) -> list[Span]:
    """Ranges of words, in order and apart. The other text may have them in any order."""
    shared = bytes(map(other.__contains__, hashes))
    passages: list[Span] = []
    for run in re.finditer(b"\1{%d,}" % (fewest_words - SHINGLE_WORDS + 1), shared):
        start = passages.pop()[0] if passages and passages[-1][1] > run.start() else run.start()
        passages.append((start, run.end() + SHINGLE_WORDS - 1))
    return passages


def shared_spans(text: str, question: str, other: Shingles) -> list[Span]:
    """Where the shared passages lie in the text, in code points, for showing them."""
    (hashes, places), words = shingles_of(text, question), word_spans(text)
    spans: list[Span] = []
    for start, end in shared_passages(hashes, set(other.hashes)):
        for at in range(start, end):
            left, right = words[places[at]]
            follows = at > start and places[at] == places[at - 1] + 1
            spans.append((spans.pop()[0] if follows else left, right))
    return spans


def _hashes(words: Sequence[str]) -> list[int]:
    runs = zip(*(words[at:] for at in range(SHINGLE_WORDS)), strict=False)
    return [crc32(" ".join(run).encode()) for run in runs]


@lru_cache(1_024)
def _asked(question: str) -> frozenset[int]:
    return frozenset(_hashes(words_of(question)))
