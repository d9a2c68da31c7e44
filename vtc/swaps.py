"""Training sentences with one wrong word, of the same part of speech and by natural frequency."""

import random
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from encoders.lexicon import UNKNOWN, Lexicon
from encoders.training.corpus import Words
from encoders.training.english import is_content, tags_of

FLUENT_SHARE = 0.25
_ATTEMPTS = 6


class Example(NamedTuple):
    ids: list[int]
    slots: list[tuple[int, str]]  # The place and tag of each word that may be swapped.
    picture: int


class Swap(NamedTuple):
    ids: list[int]
    place: int | None  # None when nothing is wrong.
    true_word: int


def example_of(words: Words, picture: int, lexicon: Lexicon) -> Example:
    ids = lexicon.ids(words)
    slots = [
        (place, tag)
        for place, tag in enumerate(tags_of(words))
        if is_content(words[place], tag) and ids[place] != UNKNOWN
    ]
    return Example(ids, slots, picture)


class Swapper:
    def __init__(self, examples: Iterable[Example], rng: random.Random) -> None:
        self._rng = rng
        # Every occurrence is listed, so that an even draw follows the natural frequency.
        self._by_tag: defaultdict[str, list[int]] = defaultdict(list)
        self._by_neighbours: defaultdict[tuple[str | int, ...], list[int]] = defaultdict(list)
        self._true_of_picture: defaultdict[int, set[int]] = defaultdict(set)
        for ids, slots, picture in examples:
            for place, tag in slots:
                self._by_tag[tag].append(ids[place])
                self._by_neighbours[_neighbours(ids, place, tag)].append(ids[place])
                self._true_of_picture[picture].add(ids[place])

    def swap(self, example: Example) -> Swap:
        """Never brings in a word that any caption uses for the picture. May change nothing."""
        ids, slots, picture = example
        rng = self._rng
        for _ in range(_ATTEMPTS if slots else 0):
            place, tag = rng.choice(slots)
            # A word seen between the same neighbours reads well, so only the picture betrays it.
            fluent = rng.random() < FLUENT_SHARE
            pool = self._by_neighbours[_neighbours(ids, place, tag)] if fluent else None
            wrong = rng.choice(pool or self._by_tag.get(tag) or [ids[place]])
            if wrong != ids[place] and wrong not in self._true_of_picture[picture]:
                return Swap([*ids[:place], wrong, *ids[place + 1 :]], place, ids[place])
        return Swap(ids, None, UNKNOWN)


def _neighbours(ids: list[int], place: int, tag: str) -> tuple[str | int, ...]:
    return (tag, ids[place - 1] if place else -1, *ids[place + 1 : place + 2])
