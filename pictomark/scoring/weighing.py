"""How much more evidence a word needs in a paragraph than in a lone sentence, in log odds.

Every sentence of an honest paragraph is a fresh chance of a false flag. Most of those fall on the
surroundings, which hardly show in a picture's vectors, so that is where more evidence is asked.
"""

import math
import re
from collections.abc import Sequence, Set
from itertools import pairwise

from pictomark.encoders.text import Sentence
from pictomark.scoring.word_lists import SUBJECTS, is_aside, specific_words

EVEN_DETAILS, DETAILS = 1.25, 2.6
# The detector expects a picture's main figure as the subject, and so doubts "The grass is dry".
SUBJECT_OF_DETAIL = 2.0
SHORT_PARAGRAPH = 4  # Sentences. In a longer text, the opening one counts for less.
SUBJECT_WORDS = 4

_FIGURES = SUBJECTS - {"couple", "family"}  # As in "a couple of chairs", "a family room".
_PRONOUNS = frozenset({"he", "she", "they", "his", "her", "their"})
_LINKING_VERBS = frozenset({"is", "are", "was", "were", "has", "have", "look", "looks", "seems"})
_ACTION = re.compile(r"(?<!there) (?:is|are|'s|'re) (?!\w*thing|ceiling|hanging)\w{2,}ing\b")
_SURROUNDINGS_OR_GUESS = re.compile(
    r"\b(?:background|behind|distance|far|left|right|corner|side|also|other|another"
    r"|maybe|perhaps|probably|possibly|might|may|could|seems?|think|guess)\b"
)


def even_margins(sentences: Sequence[Sentence]) -> list[list[float]]:
    """For each word of each sentence, all alike."""
    margin = _shared(len(sentences), EVEN_DETAILS)
    return [[margin] * len(each.words) for each in sentences]


def margins_by_role(sentences: Sequence[Sentence], framing: Set[int]) -> list[list[float]]:
    """For a description, which opens with its main point. `framing` numbers titles and the like."""
    claims = [
        number
        for number, each in enumerate(sentences)
        if number not in framing and not is_aside(each.words)
    ]
    central = [number for number in claims[1:] if _is_about_main_figures(sentences[number].words)]
    margins = [_of_detail(each.words, len(sentences)) for each in sentences]
    for number in central:
        margins[number] = [math.log((1 + len(central)) / 2)] * len(sentences[number].words)
    if claims:
        margins[claims[0]] = _of_opening(sentences[claims[0]].words, len(claims))
    return margins


def _of_opening(words: Sequence[str], claims: int) -> list[float]:
    """With no figure in it, it sets the scene: "a bathroom" is its point, not "a deep tub"."""
    least = math.log(max(claims / SHORT_PARAGRAPH, 1))
    if claims == 1 or _has_figure(words, len(words)):
        return [least] * len(words)
    named = [bool(specific_words([word])) for word in words]
    ends = (at for at, pair in enumerate(pairwise([*named, False])) if pair == (True, False))
    head = next(ends, None)
    return [least if at == head else math.log(claims) for at in range(len(words))]


def _of_detail(words: Sequence[str], sentences: int) -> list[float]:
    verb = next((at for at, word in enumerate(words) if word in _LINKING_VERBS), 0)
    margin = _shared(sentences, DETAILS)
    return [margin + SUBJECT_OF_DETAIL * (at < verb and sentences > 1) for at in range(len(words))]


def _shared(sentences: int, details: float) -> float:
    return math.log(sentences) + details * (1 - 1 / sentences) if sentences else 0


def _is_about_main_figures(words: Sequence[str]) -> bool:
    return _has_figure(words, SUBJECT_WORDS) and not _SURROUNDINGS_OR_GUESS.search(" ".join(words))


def _has_figure(words: Sequence[str], within: int) -> bool:
    """A person or a pet among its first words, or anything that is doing something."""
    named = not _FIGURES.isdisjoint(word.removesuffix("s") for word in words[:within])
    return words[0] in _PRONOUNS or named or bool(_ACTION.search(" ".join(words)))
