"""How much more evidence a word needs in a paragraph than in a lone sentence, in log odds.

Every sentence of an honest paragraph is a fresh chance of a false flag. Most of those fall on the
surroundings, which hardly show in a picture's vectors, so that is where more evidence is asked.
"""

import math
import re
from collections.abc import Sequence, Set

from pictomark.encoders.text import Sentence
from pictomark.scoring.word_lists import SUBJECTS, is_aside

EVEN_DETAILS, DETAILS = 1.25, 2.25
# The detector expects a picture's main figure as the subject, and so doubts "The grass is dry".
SUBJECT_OF_DETAIL = 2.0
SHORT_PARAGRAPH = 4  # Sentences. In a longer text, the opening one counts for less.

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
    central = {*claims[:1], *(n for n in claims if _is_about_main_figures(sentences[n].words))}
    detail = _shared(len(sentences), DETAILS)
    margins = []
    for number, (_, _, words) in enumerate(sentences):
        if number in central:
            rivals = len(claims) / SHORT_PARAGRAPH if number == claims[0] else len(central)
            margins.append([math.log(max(rivals, 1))] * len(words))
        else:
            subject = _subject_length(words) if len(sentences) > 1 else 0
            margins.append(
                [detail + SUBJECT_OF_DETAIL * (at < subject) for at in range(len(words))]
            )
    return margins


def _shared(sentences: int, details: float) -> float:
    return math.log(sentences) + details * (1 - 1 / sentences) if sentences else 0


def _is_about_main_figures(words: Sequence[str]) -> bool:
    if _SURROUNDINGS_OR_GUESS.search(line := " ".join(words)):
        return False
    named = not SUBJECTS.isdisjoint(word.removesuffix("s") for word in words[:4])
    return words[0] in _PRONOUNS or named or bool(_ACTION.search(line))


def _subject_length(words: Sequence[str]) -> int:
    return next((at for at, word in enumerate(words) if word in _LINKING_VERBS), 0)
