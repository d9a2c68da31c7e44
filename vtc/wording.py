"""Words that the network reads as others."""

from collections.abc import Sequence

# A learner's "an" agrees with the wrong word, and says nothing about the right one.
READ_AS = {"an": "a", "2": "two", "3": "three", "4": "four", "5": "five", "6": "six"}


def plain_wording(words: Sequence[str]) -> list[str]:
    return [READ_AS.get(word, word) for word in words]
