"""The text and pictures that a network learns from."""

import random
from dataclasses import dataclass
from typing import NamedTuple

from torch import Tensor

from encoders.text import MAX_SENTENCE_WORDS, words_of

Words = tuple[str, ...]


class Caption(NamedTuple):
    words: Words
    picture: int  # A row of `Corpus.pictures`.


@dataclass(frozen=True)
class Corpus:
    pictures: Tensor
    captions: list[Caption]
    texts: list[list[Words]]  # Captions without pictures, one list for each source.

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
