"""What an exam's candidates say about each picture, frozen as numbers, with no text."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from pictomark.calibration.arrays import Floats, Integers, StoredArray, unit
from pictomark.calibration.decisions import Stored

# What each kind of likeness adds to a raw score.
MEANING_WEIGHT, TERMS_WEIGHT = 0.1, 0.06
RIDGE = 0.3
SAME = 0.999  # The cosine from which a stored vector is this very answer's.
# An answer is at least this typical if each of its words is used by this share of the references.
FAMILIAR_TYPICALITY, FAMILIAR_SHARE = 0.75, 0.15
MANY_WORDS = 100
MOST_FOR_BEING_UNLIKE = 0.4  # The share of a default mark that the least typical answer loses.

# The hash of each word that says something, with the share of all texts that would have it.
Terms = Mapping[int, float]


def with_typicality(share: float, typicality: float) -> float:
    """A default mark's share. What most candidates say about a picture is what matters in it."""
    return share * (1 - MOST_FOR_BEING_UNLIKE * (1 - typicality))


class Likeness(NamedTuple):
    """Of answers to a picture's references, none of which vouches for itself."""

    meaning: Floats  # How much of the answer's vector the references explain, from 0 to 1.
    terms: Floats  # How many of its words they use, where rare ones count for more.


class PictureCohort(Stored):
    picture: str  # The file's SHA-256.
    answers: int = Field(ge=2)  # How many the exam had for it.
    references: StoredArray  # Less the cohort's centre.
    terms: StoredArray  # Hashes, rising.
    users: StoredArray  # How many references have each term.
    commonness: StoredArray
    usual_terms: float = Field(default=1, gt=0)
    meanings: tuple[float, float] = (0, 1)  # Of the least typical answers, and of typical ones.
    # How many references have each word that several have, by its id in the model's lexicon.
    word_users: dict[NonNegativeInt, PositiveInt] = Field(default_factory=dict)
    usual_words: float = Field(default=MANY_WORDS, gt=0)  # The references' median length.

    @model_validator(mode="after")
    def _arrays_fit(self) -> Self:
        alike = self.terms.shape == self.users.shape == self.commonness.shape == (self.terms.size,)
        if not alike or self.references.ndim != 2 or len(self.references) < 2:
            raise ValueError("the arrays don't match each other")
        return self

    def likeness(self, centred: Floats, terms: Sequence[Terms]) -> Likeness:
        references, inverse = self._references, self._inverse
        cosines = centred.astype(np.float64) @ references.T
        closest, is_one = cosines.argmax(axis=1), cosines.max(axis=1) >= SAME
        # Ridge regression of the answer on the references, and its closed form for leaving one out.
        explained = (cosines @ inverse * cosines).sum(axis=1)
        explained[is_one] = 1 + RIDGE - 1 / inverse.diagonal()[closest[is_one]]
        shared = [self._shared(*each) for each in zip(terms, is_one.tolist(), strict=True)]
        return Likeness(np.sqrt(explained.clip(min=0)), np.array(shared))

    def typicality(self, likeness: Likeness, terms: Sequence[Terms]) -> Floats:
        familiar = [bool(its) and self._familiar.issuperset(its) for its in terms]
        by_meaning = np.interp(likeness.meaning, self.meanings, (0, 1))
        typicality: Floats = np.maximum(by_meaning, FAMILIAR_TYPICALITY * np.array(familiar))
        return typicality

    def evidence(self, likeness: Likeness) -> Floats:
        terms = np.minimum(likeness.terms / self.usual_terms, 2)
        summed: Floats = MEANING_WEIGHT * likeness.meaning + TERMS_WEIGHT * terms
        return summed

    def _shared(self, terms: Terms, is_one: bool) -> float:
        """The log of how much more often the references use each term than any text would."""
        weights = self._weights[is_one]
        return sum([weights.get(term, 0.0) for term in terms]) / math.sqrt(1 + len(terms))

    @cached_property
    def _weights(self) -> list[dict[int, float]]:
        """For a new answer, and for one of the references."""
        shares = ((self.users - own) / (len(self.references) - own) for own in (0, 1))
        logs = (np.log1p(each / self.commonness).tolist() for each in shares)
        return [dict(zip(self.terms.tolist(), each, strict=True)) for each in logs]

    @cached_property
    def _familiar(self) -> frozenset[int]:
        least = max(FAMILIAR_SHARE * len(self.references), 2)
        return frozenset(self.terms[self.users >= least].tolist())

    @cached_property
    def _references(self) -> Floats:
        return unit(self.references).astype(np.float64)

    @cached_property
    def _inverse(self) -> Floats:
        references = self._references
        return np.linalg.inv(references @ references.T + RIDGE * np.eye(len(references)))


class Support(NamedTuple):
    """What the cohort says of each answer."""

    gain: Floats  # In raw score. It is zero for a picture that has no cohort.
    typicality: Floats  # From 0 to 1. It is 1 for a picture that has no cohort.

    @classmethod
    def none(cls, count: int) -> Self:
        return cls(np.zeros(count), np.ones(count))


class Cohort(Stored):
    pictures: tuple[PictureCohort, ...] = Field(min_length=1)
    centre: StoredArray  # The usual answer's vector, which says nothing about any one picture.
    neutral: float  # The evidence that neither raises a score nor lowers it.

    @model_validator(mode="after")
    def _arrays_fit(self) -> Self:
        if {each.references.shape[1:] for each in self.pictures} != {self.centre.shape}:
            raise ValueError("the arrays don't match each other")
        return self

    @cached_property
    def numbers(self) -> dict[str, int]:
        """By each picture's digest."""
        return {each.picture: number for number, each in enumerate(self.pictures)}

    def of(self, picture: str) -> PictureCohort | None:
        return self.pictures[self.numbers[picture]] if picture in self.numbers else None

    def numbers_of(self, pictures: Sequence[str]) -> Integers:
        """-1 stands for a picture that has no cohort."""
        return np.array([self.numbers.get(each, -1) for each in pictures], int)

    def support(self, vectors: Floats, terms: Sequence[Terms], numbers: Integers) -> Support:
        """From each answer's text vector, its terms and its picture's number."""
        gain, typicality = Support.none(len(numbers))
        for number in np.unique(numbers[numbers >= 0]).tolist():
            its, rows = self.pictures[number], np.flatnonzero(numbers == number)
            their_terms = [terms[row] for row in rows.tolist()]
            likeness = its.likeness(unit(vectors[rows] - self.centre), their_terms)
            gain[rows] = its.evidence(likeness) - self.neutral
            typicality[rows] = its.typicality(likeness, their_terms)
        return Support(gain, typicality)
