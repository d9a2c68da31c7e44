"""Which listed word did the learner mean? The likeliest word with the likeliest slip."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, lru_cache
from typing import TypeVar

from jellyfish import metaphone
from rapidfuzz import process
from rapidfuzz.distance import OSA, Indel

Key = TypeVar("Key")

SHORTEST, SHORTEST_WITH_TWO_SLIPS, LONGEST = 3, 5, 24
REMEMBERED = 100_000
# Costs are in nats, and add to the logarithm of the word's rank by frequency.
SLIP = 3.0
STRAY_LETTER = 2.0  # A letter that the word doesn't have could have been any of 26.
OTHER_SOUND = 0.5
OTHER_INITIAL = 1.0
MISSING_SPACE = 1.0
MOST_COST = 15.0  # Past this it is more likely a rare word or a name, which stays unknown.
# Slips that no search would mend, because they are rare words themselves or hold an apostrophe.
USUAL_SLIPS = {
    **{f"{verb}nt": f"{verb}n't" for verb in ("do", "does", "did", "is", "are", "was")},
    "cant": "can't", "wont": "won't", "wit": "with", "whit": "with", "siting": "sitting",
    "waring": "wearing", "ridding": "riding", "writting": "writing", "hors": "horse", "bal": "ball",
    "kat": "cat", "cher": "chair", "wat": "what",
}  # fmt: skip


class Speller:
    def __init__(self, ranks: Mapping[str, int]) -> None:
        self._usual = {slip: word for slip, word in USUAL_SLIPS.items() if word in ranks}
        self._ranks = {word: rank for word, rank in ranks.items() if word.isalpha()}
        self.meant = lru_cache(REMEMBERED)(self._meant)

    def _meant(self, written: str) -> tuple[str, ...]:
        """One word, two that were run together, or none."""
        if written in self._usual:
            return (self._usual[written],)
        if not (SHORTEST <= len(written) <= LONGEST and written.isascii() and written.isalpha()):
            return ()
        sound = metaphone(written)
        costs: dict[tuple[str, ...], float] = {
            (word,): self._rarity(word) + _slip_cost(written, sound, word)
            for word in self._candidates(written, sound)
        }
        for cut in range(1, len(written) - 2):
            parts = written[:cut], written[cut:]
            if all(part in self._ranks for part in parts) and (cut > 1 or parts[0] == "a"):
                costs[parts] = sum(map(self._rarity, parts)) + MISSING_SPACE
        best = min(costs, key=costs.__getitem__, default=())
        return best if best and costs[best] <= MOST_COST else ()

    def _candidates(self, written: str, sound: str) -> list[str]:
        slips = 2 if len(written) >= SHORTEST_WITH_TWO_SLIPS else 1
        near = [
            word
            for length in range(len(written) - slips, len(written) + slips + 1)
            for word, _, _ in process.extract(
                written, self._by_length[length], scorer=OSA.distance, score_cutoff=slips, limit=30
            )
        ]
        return near + self._by_sound.get(sound, [])

    def _rarity(self, word: str) -> float:
        return math.log(self._ranks[word] + 20)

    @cached_property
    def _by_length(self) -> defaultdict[int, list[str]]:
        return _grouped(self._ranks, len)

    @cached_property
    def _by_sound(self) -> dict[str, list[str]]:
        return _grouped(self._ranks, metaphone)


def _grouped(words: Iterable[str], key: Callable[[str], Key]) -> defaultdict[Key, list[str]]:
    groups = defaultdict(list)
    for word in words:
        groups[key(word)].append(word)
    return groups


def _slip_cost(written: str, sound: str, word: str) -> float:
    cost = SLIP * OSA.distance(written, word) + OTHER_INITIAL * (written[0] != word[0])
    if metaphone(word) == sound:
        return cost
    strays = len(written) - Indel.similarity(sorted(written), sorted(word)) // 2
    return cost + OTHER_SOUND + STRAY_LETTER * strays
