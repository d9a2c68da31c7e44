"""The text and pictures that a network learns from."""

import math
import random
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from torch import Tensor

from pictomark.encoders.text import MAX_SENTENCE_WORDS, words_of

Words = tuple[str, ...]


class Caption(NamedTuple):
    words: Words
    picture: int  # A row of `Corpus.pictures`.


@dataclass(frozen=True)
class Corpus:
    views: Tensor  # (pictures, views, size). Only a trainer that uses regions is given them.
    captions: list[Caption]
    texts: list[list[Words]]  # Captions without pictures, one list for each source.

    @property
    def pictures(self) -> Tensor:
        return self.views[:, 0]

    def sources(self) -> list[list[Words]]:
        return [[caption.words for caption in self.captions], *filter(None, self.texts)]

    def shuffled_evenly(self, rng: random.Random) -> list[Words]:
        """Every sentence once, the sources taking turns so that a large one drowns no other."""
        ranked = [
            (rank, sentence)
            for source in self.sources()
            for rank, sentence in enumerate(rng.sample(source, len(source)))
        ]
        ranked.sort(key=lambda entry: entry[0])
        return list(dict.fromkeys(sentence for _, sentence in ranked))


def training_words(text: str) -> Words:
    return tuple(words_of(text)[:MAX_SENTENCE_WORDS])


def training_parts(text: str) -> list[Words]:
    """A long answer in equal parts, so that all of it is learnt from."""
    words = words_of(text)
    count = math.ceil(len(words) / MAX_SENTENCE_WORDS)
    cuts = [len(words) * number // count for number in range(1, count + 1)]
    return [tuple(words[start:end]) for start, end in pairwise([0, *cuts])]
