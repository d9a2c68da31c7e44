"""A key point as it is matched, and what a response is found to cover."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from pictomark.encoders.text import MAX_SENTENCE_WORDS, words_of
from pictomark.scoring.key_points.vocabulary import Vocabulary

# Stems that no word has. Any number, and any verb, is also looked up under these.
ANY_NUMBER, ANY_VERB = "<number>", "<verb>"


class Phrasing(NamedTuple):
    """One way to say a point. Each slot holds the stems that can fill it."""

    slots: tuple[frozenset[str], ...]
    least: int = 1  # How many of the slots must be filled,
    reach: int = MAX_SENTENCE_WORDS  # and how near to one another.
    deniable: bool = True  # "I don't like it" is still a preference, but "no dog" is no dog.
    when_sure: bool = False  # It counts only in a sentence that is surely about the picture.


class Condition(Enum):
    """What a sentence must be, for its words to cover a point."""

    NONE = auto()
    NOT_STRAY = auto()  # It isn't plainly about something else.
    NAMES_CONTENT = auto()  # It covers a point of the pictures too, as no template's sentence does.


@dataclass(frozen=True, eq=False)
class Point:
    name: str
    wordings: tuple[Phrasing, ...]  # With none, any sentence about its picture covers it.
    weight: float = 1.0
    picture: int | None = None  # Which of several it is in, from 1.
    mentions: int = (
        1  # The whole weight takes this many different words, and fewer earn their part.
    )
    once_a_sentence: bool = False  # Whether those words must be in different sentences.
    condition: Condition = Condition.NONE
    extra: bool = False  # A true detail: it earns its weight, but nobody is said to miss it.
    also: tuple[str, ...] = ()  # Other ways to say it, for examiners to read.


class Section(NamedTuple):
    """Points that earn `enough` between them at most, so that one picture can't stand for three."""

    points: list[Point]
    enough: float
    is_content: bool = True  # Otherwise it is what the question asks besides.

    @classmethod
    def needing_all(cls, points: list[Point], is_content: bool = True) -> "Section":
        return cls(points, sum(point.weight for point in points), is_content)


class EarnedPoint(NamedTuple):
    name: str
    picture: int | None
    start: int  # Of its first mention.
    end: int
    share: float  # Of the whole mark.


class MissedPoint(NamedTuple):
    name: str
    picture: int | None


class Coverage(NamedTuple):
    earned: float  # The sum of the covered points' shares, from 0 to 1.
    covered: list[EarnedPoint]  # In the order of the text.
    missed: list[MissedPoint]
    if_on_topic: float | None = None  # What a doubted response earns once an examiner passes it.


def any_of(stems: frozenset[str]) -> tuple[Phrasing, ...]:
    return (Phrasing((stems,)),)


def exact_wording(phrase: str, vocabulary: Vocabulary) -> Phrasing:
    """These very words, in any of their forms, and at most one other among them."""
    slots = tuple(frozenset({vocabulary.stem(word)}) for word in words_of(phrase))
    return Phrasing(slots, len(slots), len(slots), deniable=False)
