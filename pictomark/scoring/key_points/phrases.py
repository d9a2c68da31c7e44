"""Points that people wrote: examiners' own, and the words of model answers."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from pictomark.encoders.text import words_of
from pictomark.scoring.key_points.denial import DENIALS, undenied
from pictomark.scoring.key_points.pictures import whole_picture_name
from pictomark.scoring.key_points.points import Phrasing, Point, exact_wording
from pictomark.scoring.key_points.questions import REQUESTS, request_point
from pictomark.scoring.key_points.vocabulary import Vocabulary
from pictomark.scoring.key_points.word_lists import VAGUE
from pictomark.scoring.prompts import KeyPoint
from pictomark.scoring.word_lists import FUNCTION_WORDS

PHRASE_SHARE = 0.65  # Both of two words, two of three, three of four.
_QUOTES = '"\u201c\u201d'
_NUMBERS = frozenset({"one", "two", "three", "four", "five"})


def loose_wording(words: Sequence[str], vocabulary: Vocabulary, share: float) -> Phrasing:
    """That share of the words, or of their stand-ins, anywhere in one sentence."""
    stems = dict.fromkeys(map(vocabulary.stem, words))
    slots = tuple(vocabulary.with_stand_ins([stem]) for stem in stems)
    return Phrasing(slots, math.ceil(share * len(slots)))


def examiners_point(point: KeyPoint, vocabulary: Vocabulary, pictures: int) -> Point:
    """A proposed point that was kept, such as "a reason" or "picture 2", works as it did."""
    picture = point.picture if point.picture and 1 < pictures >= point.picture else None
    if picture and point.name.lower() == whole_picture_name(picture):
        return Point(point.name, (), point.weight, picture)
    named = Point(point.name, (_wording(point.name, vocabulary),), point.weight)
    if point.name.lower() in REQUESTS:
        named = request_point(point.name.lower(), vocabulary, point.weight)
    others = tuple(_wording(phrase, vocabulary) for phrase in point.also)
    return replace(
        named, name=point.name, wordings=named.wordings + others, picture=picture, also=point.also
    )


def _wording(phrase: str, vocabulary: Vocabulary) -> Phrasing:
    words = words_of(phrase)
    telling = [word for word in words if word not in FUNCTION_WORDS or word in _NUMBERS]
    if not telling or (phrase[0] in _QUOTES and phrase[-1] in _QUOTES):
        return exact_wording(phrase, vocabulary)
    if DENIALS.isdisjoint(words):
        return loose_wording(telling, vocabulary, PHRASE_SHARE)
    # "No helmet" is covered by "without a helmet", and not by "a helmet".
    slots = loose_wording([w for w in telling if w not in DENIALS], vocabulary, 1).slots
    denial = frozenset(map(vocabulary.stem, DENIALS))
    return Phrasing((*slots, denial), len(slots) + 1, deniable=False)


def word_usage(answers: Sequence[str], vocabulary: Vocabulary) -> dict[str, float]:
    """The share of the answers that use each telling word, under the first form that was met."""
    forms: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for answer in answers:
        said = [word for word in undenied(words_of(answer)) if word not in VAGUE]
        counts.update(dict.fromkeys((forms.setdefault(vocabulary.stem(w), w) for w in said), 1))
    return {word: count / len(answers) for word, count in counts.items()}
