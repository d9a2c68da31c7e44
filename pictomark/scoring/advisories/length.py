"""Responses shorter than their prompt asks for."""

import re
from functools import lru_cache

from pictomark.scoring.results import Advisory, Response

STATED_SHARE = 0.9  # Examiners let a response fall a little short of what a question asks.
_TENS = ("ten", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_NUMBER = rf"\b(\d{{1,2}},\d{{3}}|\d{{1,4}}|{'|'.join(_TENS)})"
_TO = r"(?:\s?[-\u2013]\s?|\s(?:to|and)\s)[\d,]+"
# The first branch captures nothing: it uses up a maximum, so that no other branch reads it.
_STATED_LENGTH = re.compile(
    rf"\b(?:up to|(?:no|not|don't)(?: \w+)? more than|at most|max\w*(?: of|[.:])?)"
    rf"\s+[\d,]+(?:{_TO})?"
    rf"|\b(?:at least|more than|min\w*(?: of|[.:])?|no (?:fewer|less) than)\s+{_NUMBER}\s+words"
    rf"|{_NUMBER}(?:{_TO}|\+| or more)\s+words|{_NUMBER}\s+words\s+(?:or more|minimum)",
    re.IGNORECASE,
)


def too_short(response: Response, words: int) -> Advisory | None:
    """Our count, which parts words at hyphens and apostrophes, is never below a person's."""
    minimum, share = response.min_words, 1.0
    if minimum is None:
        minimum, share = _stated_minimum(response.question), STATED_SHARE
    if words >= share * minimum:
        return None
    return Advisory("too_short", f"The prompt asks for at least {minimum} words; this has {words}.")


@lru_cache(1_024)
def _stated_minimum(question: str) -> int:
    stated = [number.lower() for found in _STATED_LENGTH.findall(question) for number in found]
    return max(map(_value, filter(None, stated)), default=0)


def _value(number: str) -> int:
    return 10 * (_TENS.index(number) + 1) if number in _TENS else int(number.replace(",", ""))
