"""Searching one exam's responses for copies and templates."""

from array import array
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from hashlib import blake2b
from tempfile import TemporaryFile
from typing import IO, NamedTuple

import numpy as np

from pictomark.copies.neighbours import NeighbourIndex
from pictomark.copies.pairs import CopyFinding, Match
from pictomark.copies.passages import SHINGLE_WORDS, Span, shared_passages, shingles_of
from pictomark.scoring.advisories.copying import Overlap

# Honest candidates often write the same sentence, and seldom the same three.
FEWEST_WORDS = 25
# A copy shares this many words, and this share of the shorter text besides.
COPY_WORDS, COPY_SHARE = 10, 0.5
PASSAGE_WORDS = 8
# In such passages. Answers to one picture have more in common by chance.
TEMPLATE_WORDS, TEMPLATE_WORDS_ON_ONE_PROMPT = 24, 32
TEMPLATE_PARTNERS = 2
MATCHES_KEPT = 2  # Of each kind.
TEXTS_IN_MEMORY = 256


class Script(NamedTuple):
    """A response, as far as the search needs it."""

    key: int
    candidate: str  # Without one, it counts as the only response of its candidate.
    prompt_id: str
    text: str
    question: str


def find_copies(
    scripts: Iterable[Script], after_block: Callable[[], None] = lambda: None
) -> Iterator[CopyFinding]:
    """In the order given. It reads them once, and keeps only hashes, in private files."""
    with TemporaryFile() as shingles, TemporaryFile() as signatures, TemporaryFile() as votes:
        texts, index = _Texts(shingles), NeighbourIndex(signatures, votes)
        for script in scripts:
            if len(script.text) < 2 * FEWEST_WORDS:
                continue
            hashes = shingles_of(script.text, script.question).hashes
            if len(set(hashes)) + SHINGLE_WORDS > FEWEST_WORDS:
                texts.add(script, hashes)
                index.add(hashes)
        if texts.keys:
            for text, neighbours in index.neighbours(np.array(texts.authors), after_block):
                if matches := _matches(texts, text, neighbours):
                    yield CopyFinding(texts.keys[text], matches)


class _Texts:
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._ends = file, array("q", [0])
        self.keys, self.authors, self.prompts = array("q"), array("q"), array("q")
        self.read = lru_cache(TEXTS_IN_MEMORY)(self._read)

    def add(self, script: Script, hashes: list[int]) -> None:
        self._ends.append(self._ends[-1] + self._file.write(array("I", hashes).tobytes()))
        self.authors.append(_number(script.candidate) if script.candidate else len(self.keys))
        self.prompts.append(_number(script.prompt_id))
        self.keys.append(script.key)

    def one_per_author(self, texts: list[int]) -> list[int]:
        first: dict[int, int] = {}
        return [text for text in texts if first.setdefault(self.authors[text], text) == text]

    def _read(self, text: int) -> tuple[list[int], set[int]]:
        start = self._file.seek(self._ends[text])
        hashes = array("I", self._file.read(self._ends[text + 1] - start)).tolist()
        return hashes, set(hashes)


def _matches(texts: _Texts, text: int, neighbours: list[int]) -> list[Match]:
    ours, our_set = texts.read(text)
    copies: list[int] = []
    copies_elsewhere: list[int] = []
    templates = []
    for other in neighbours:
        theirs, their_set = texts.read(other)
        one_prompt = texts.prompts[other] == texts.prompts[text]
        shared = _words(shared_passages(ours, their_set))
        enough = COPY_WORDS + COPY_SHARE * (min(len(ours), len(theirs)) + SHINGLE_WORDS - 1)
        least = TEMPLATE_WORDS_ON_ONE_PROMPT if one_prompt else TEMPLATE_WORDS
        if shared >= enough and _words(shared_passages(theirs, our_set)) >= enough:
            (copies if one_prompt else copies_elsewhere).append(other)
        elif shared >= least and _words(shared_passages(ours, their_set, PASSAGE_WORDS)) >= least:
            templates.append(other)
    # One text that several candidates hand in for different pictures was learnt by heart.
    templates = texts.one_per_author(copies_elsewhere + templates)
    if len(templates) < TEMPLATE_PARTNERS:
        copies, templates = copies + copies_elsewhere, []
    found = {Overlap.COPY: texts.one_per_author(copies), Overlap.TEMPLATE: templates}
    return [
        Match(texts.keys[other], overlap)
        for overlap, others in found.items()
        for other in others[:MATCHES_KEPT]
    ]


def _words(passages: list[Span]) -> int:
    return sum([end - start for start, end in passages])


def _number(name: str) -> int:
    return int.from_bytes(blake2b(ascii(name).encode(), digest_size=8).digest(), signed=True)
