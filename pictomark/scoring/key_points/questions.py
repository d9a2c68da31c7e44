"""How much a question expects, and what it asks for besides the pictures' content."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from pictomark.scoring.key_points import word_lists
from pictomark.scoring.key_points.points import (
    ANY_NUMBER,
    ANY_VERB,
    Condition,
    Phrasing,
    Point,
    exact_wording,
)
from pictomark.scoring.key_points.vocabulary import Vocabulary


class Expected(Enum):
    ACTION = auto()  # "What is the boy doing?"
    FACT = auto()  # "Where is the cat?"
    SENTENCE = auto()  # "What is happening?"
    DESCRIPTION = auto()


class Request(NamedTuple):
    """Something that is shown by a kind of word, whatever the picture."""

    phrases: tuple[str, ...]
    asked_by: str = ""  # A pattern for the questions that want it.
    mentions: int = 1
    condition: Condition = Condition.NONE


_OF_CONTENT = Condition.NAMES_CONTENT
REQUESTS = {
    "a preference": Request(
        word_lists.PREFERENCE,
        r"\b(prefer|choose|(would|do|did) you (like|rather|enjoy)|which .*\b(better|best))\b",
    ),
    "a reason": Request(word_lists.REASON, r"\b(why|reasons?)\b"),
    "feelings": Request(word_lists.FEELINGS, r"\b(feel|feels|feelings?|emotions?|mood)\b"),
    "an opinion": Request(
        word_lists.OPINION + word_lists.PREFERENCE, r"\b(your opinion|you think (about|of))\b"
    ),
    "what happens next": Request(word_lists.PREDICTION, r"\b(will happen|happens? next)\b"),
    "a comparison": Request(
        (*word_lists.COMPARISON, "too", "also"), r"\b(compare|differences?|similarities)\b"
    ),
    "events": Request((ANY_VERB,), mentions=6),
    "an overview": Request(word_lists.OVERVIEW),
    "comparisons": Request(word_lists.COMPARISON, mentions=4, condition=_OF_CONTENT),
    "figures": Request((ANY_NUMBER,), mentions=10, condition=_OF_CONTENT),
    "changes over time": Request(word_lists.CHANGE, mentions=4, condition=_OF_CONTENT),
    "the order of the stages": Request(word_lists.ORDER, mentions=5, condition=_OF_CONTENT),
    "where things are": Request(word_lists.PLACES, mentions=5, condition=_OF_CONTENT),
    "a colour": Request(word_lists.COLOURS),
    "a number": Request((*word_lists.COUNTS, ANY_NUMBER)),
    "yes or no": Request(("yes", "no", "not", "isn't", "aren't", "doesn't", "don't")),
}
_FACTS = {
    "a colour": r"\bwhat colou?rs?\b",
    "a number": r"\bhow many\b",
    "yes or no": r"(^|[.!] +)(is|are|does|do|can|has|was|were)\b(?!.*\bor\b)",
}
_SENTENCE = re.compile(r"\b(one|a|1) (\w+ )?sentence\b|\bcaption\b|\bin a few words\b")
_LONGER = re.compile(
    r"\b(describe|description|write about|tell|talk|explain|detail|sentences|paragraph|minutes?"
    r"|\d\d+ words|(can|do) you see|what is (there )?in th\w+ (picture|photo|image))\b"
)
_HAPPENING = re.compile(r"\b(happening|happens|happened|going on)\b")
_DOING = re.compile(r"\bwhat\b.*\b(doing|do)\b[^?]*\?|\bwhat\b.*\bdoing\b")


def expected_by(question: str) -> Expected:
    """A question that isn't plainly a short one wants a description."""
    asked = " ".join(question.lower().split())
    if _SENTENCE.search(asked):
        return Expected.SENTENCE
    is_question = "?" in asked or asked.startswith(("what", "where", "who", "how"))
    if _LONGER.search(asked) or not is_question or asked.count("?") > 2:
        return Expected.DESCRIPTION
    if _HAPPENING.search(asked) or asked.count("?") > 1 or requests_in(question):
        return Expected.SENTENCE
    return Expected.ACTION if _DOING.search(asked) else Expected.FACT


def requests_in(question: str) -> list[str]:
    asked = question.lower()
    return [
        name for name, each in REQUESTS.items() if each.asked_by and re.search(each.asked_by, asked)
    ]


def fact_asked(question: str) -> str | None:
    """The kind of short answer wanted, where it isn't the name of something in the picture."""
    return next(
        (name for name, pattern in _FACTS.items() if re.search(pattern, question.lower())), None
    )


def request_point(name: str, vocabulary: Vocabulary, weight: float = 1.0) -> Point:
    request = REQUESTS[name]
    wordings = tuple(
        Phrasing((frozenset({phrase}),), deniable=False)
        if phrase in (ANY_NUMBER, ANY_VERB)
        else exact_wording(phrase, vocabulary)
        for phrase in request.phrases
    )
    return Point(name, wordings, weight, mentions=request.mentions, condition=request.condition)


def required_point(phrase: str, vocabulary: Vocabulary) -> Point:
    return Point(f"\u201c{phrase}\u201d", (exact_wording(phrase, vocabulary),))


def given_stems(question: str, vocabulary: Vocabulary, meant: Sequence[str]) -> frozenset[str]:
    """What a copy or a paraphrase of the question would say. A choice is answered in its words.

    `meant` holds its words with any misspelling mended, as a response's are.
    """
    if "or" in meant and expected_by(question) is Expected.FACT:
        return frozenset()
    stems = frozenset(map(vocabulary.stem, meant))
    return stems.union(*map(vocabulary.synonyms, stems))
