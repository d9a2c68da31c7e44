"""Making sentences with wrong words: the paper's two ways, and a fluent one."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import permutations
from typing import NamedTuple

from pictomark.encoders.training.corpus import Caption, Words
from pictomark.encoders.training.english import is_content, tags_of
from pictomark.vtc.training.contrasts import CONTRASTS, NUMBERS, SAYS_NOTHING
from pictomark.vtc.variants import SwapMethod

CONTRAST_SHARE = 0.45
ATTEMPTS = 8
# Two words stand in for each other if people choose them for one picture this often, and this many
# times more often than by chance.
STAND_IN_SHARE, STAND_IN_LIFT, STAND_IN_PICTURES = 0.07, 1.8, 5


class Example(NamedTuple):
    words: Words
    slots: list[tuple[int, str]]  # The place and tag of each word that may be swapped.
    picture: int
    truths: Set[str]  # The words known to be true of the picture.


def example_of(words: Words, picture: int, truths: Set[str]) -> Example:
    slots = [
        (place, tag)
        for place, (word, tag) in enumerate(zip(words, tags_of(words), strict=True))
        if (is_content(word, tag) or word in NUMBERS) and word not in SAYS_NOTHING
    ]
    return Example(words, slots, picture, truths)


def examples_of(captions: Sequence[Caption]) -> list[Example]:
    truths: defaultdict[int, set[str]] = defaultdict(set)
    for words, picture in captions:
        truths[picture].update(words)
    return [example_of(words, picture, truths[picture]) for words, picture in captions]


def stand_ins(examples: Sequence[Example]) -> set[tuple[str, str]]:
    """Pairs such as (poodle, dog): where one describer says the first, others say the second."""
    by_picture: defaultdict[int, list[set[tuple[str, str]]]] = defaultdict(list)
    for words, slots, picture, _ in examples:
        by_picture[picture].append({(words[place], tag[:2]) for place, tag in slots})
    said: Counter[str] = Counter()
    instead: Counter[tuple[str, str]] = Counter()
    pictures: Counter[tuple[str, str]] = Counter()
    turns = 0
    for told in by_picture.values():
        pairs = []
        for one, other in permutations(told[:5], 2):
            turns += 1
            said.update(word for word, _ in one)
            pairs += [(a, b) for a, kind in one - other for b, its in other - one if kind == its]
        instead.update(pairs)
        pictures.update(set(pairs))
    return {
        (a, b)
        for (a, b), count in instead.items()
        if pictures[a, b] >= STAND_IN_PICTURES
        and count >= said[a] * max(STAND_IN_SHARE, STAND_IN_LIFT * said[b] / turns)
    }


class Swapper:
    def __init__(
        self,
        examples: Iterable[Example],
        rng: random.Random,
        stand_ins: Set[tuple[str, str]] = frozenset(),
    ) -> None:
        self._rng, self._stand_ins = rng, stand_ins | {(b, a) for a, b in stand_ins}
        # Every occurrence is listed, so that an even draw follows the natural frequency.
        self._by_tag: defaultdict[str, list[str]] = defaultdict(list)
        self._by_neighbours: defaultdict[Words, list[str]] = defaultdict(list)
        for words, slots, _, _ in examples:
            for place, tag in slots:
                self._by_tag[tag].append(words[place])
                self._by_neighbours[_neighbours(words, place, tag)].append(words[place])
        self._dictionary = sorted({word for words in self._by_tag.values() for word in words})

    def swap(self, example: Example, method: SwapMethod, count: int = 1) -> dict[int, str]:
        """Wrong words by place, none of them true of the picture. It may find fewer than asked."""
        words, slots, _, truths = example
        wrong: dict[int, str] = {}
        for _ in range(ATTEMPTS * count if slots else 0):
            place, pool = self._place_and_pool(example, method)
            word = self._rng.choice(pool or [words[place]])
            still_true = word in truths or word in words or (words[place], word) in self._stand_ins
            if not still_true and word not in wrong.values():
                wrong[place] = word
            if len(wrong) == count:
                break
        return wrong

    def _place_and_pool(self, example: Example, method: SwapMethod) -> tuple[int, Sequence[str]]:
        words, slots, rng = example.words, example.slots, self._rng
        place, tag = rng.choice(slots)
        if method is SwapMethod.RANDOM:
            return place, self._dictionary
        if method is SwapMethod.NATURAL:
            return place, self._by_tag[tag]
        contrasted = [at for at, _ in slots if words[at] in CONTRASTS]
        if contrasted and rng.random() < CONTRAST_SHARE:
            place = rng.choice(contrasted)
            return place, CONTRASTS[words[place]]
        # A word seen between the same neighbours reads well, so only the picture betrays it.
        return place, self._by_neighbours.get(_neighbours(words, place, tag), ())


def swapped(words: Words, wrong: Mapping[int, str]) -> Words:
    return tuple([wrong.get(place, word) for place, word in enumerate(words)])


def _neighbours(words: Words, place: int, tag: str) -> Words:
    return (tag, words[place - 1] if place else "", *words[place + 1 : place + 2])
