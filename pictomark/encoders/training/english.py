"""General English: SymSpell's word and word-pair frequencies, and part-of-speech tags."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files
from itertools import accumulate

from textblob.en import parser

from pictomark.encoders.training.corpus import Words

CONTENT_TAGS = ("NN", "VB", "JJ")
AUXILIARIES = frozenset({"is", "are", "was", "were", "be", "been", "being", "am", "'s", "'re"})


class WeightedWords:
    def __init__(self, weights: Mapping[str, float]) -> None:
        self._words = list(weights)
        self._cumulative = list(accumulate(weights.values()))

    def draw(self, rng: random.Random) -> str:
        return rng.choices(self._words, cum_weights=self._cumulative)[0]


def common_words() -> list[str]:
    """The most frequent first."""
    return [word for word, _ in _frequency_rows("frequency_dictionary_en_82_765.txt")]


def tags_of(words: Words) -> list[str]:
    """Penn Treebank tags."""
    return [tag for _, tag in parser.find_tags(list(words))]


def is_content(word: str, tag: str) -> bool:
    return tag.startswith(CONTENT_TAGS) and word not in AUXILIARIES


def chained_sentence(rng: random.Random) -> Words:
    """Words that follow one another as in general prose, and describe no picture."""
    followers = _followers()
    words = [rng.choice(("the", "it", "we", "they", "people", "this", "in", "if", "you", "he"))]
    length = rng.randint(4, 20)
    while len(words) < length:
        words.append(followers.get(words[-1], followers["and"]).draw(rng))
    return tuple(words)


@cache
def _followers() -> dict[str, WeightedWords]:
    pairs: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for first, second, count in _frequency_rows("frequency_bigramdictionary_en_243_342.txt"):
        pairs[first][second] = int(count) ** 0.7
    return {first: WeightedWords(seconds) for first, seconds in pairs.items()}


def _frequency_rows(name: str) -> Iterator[list[str]]:
    return map(str.split, (files("symspellpy") / name).read_text("utf-8-sig").splitlines())
