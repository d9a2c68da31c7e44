"""What an exam's candidates say about each picture, frozen as vectors and hashes, with no text."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from pictomark.calibration.arrays import Floats, Integers, StoredArray, unit
from pictomark.calibration.decisions import Stored

# What each kind of likeness adds to a raw score.
MEANING_WEIGHT, TERMS_WEIGHT = 0.1, 0.04
RIDGE = 0.3
SAME = 0.999  # The cosine from which a stored vector is this very answer's.
NEAREST = 10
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
    nearness: Floats  # Its mean cosine with the nearest.


class PictureCohort(Stored):
    picture: str  # The file's SHA-256.
    answers: int = Field(ge=2)  # How many the exam had for it.
    references: StoredArray  # Less the cohort's centre.
    terms: StoredArray  # Hashes, rising.
    users: StoredArray  # How many references have each term.
    commonness: StoredArray
    usual_terms: float = Field(default=1, gt=0)
    nearness: tuple[float, float] = (0, 1)  # Of the least typical answers, and of typical ones.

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
        cosines[is_one, closest[is_one]] = -1
        nearest = np.sort(cosines, axis=1)[:, -min(NEAREST, len(references) - 1) :]
        shared = [self._shared(*each) for each in zip(terms, is_one.tolist(), strict=True)]
        return Likeness(np.sqrt(explained.clip(min=0)), np.array(shared), nearest.mean(axis=1))

    def evidence(self, likeness: Likeness) -> Floats:
        terms = np.minimum(likeness.terms / self.usual_terms, 2)
        summed: Floats = MEANING_WEIGHT * likeness.meaning + TERMS_WEIGHT * terms
        return summed

    def _shared(self, terms: Terms, is_one: bool) -> float:
        """The log of how much more often the references use each term than any text would."""
        known = [self._known[term] for term in terms if term in self._known]
        users, commonness = np.reshape(known, (-1, 2)).T
        shares = (users - is_one) / (len(self.references) - is_one)
        return float(np.log1p(shares / commonness).sum() / (1 + len(terms)) ** 0.5)

    @cached_property
    def _known(self) -> dict[int, tuple[int, float]]:
        pairs = zip(self.users.tolist(), self.commonness.tolist(), strict=True)
        return dict(zip(self.terms.tolist(), pairs, strict=True))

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

    def numbers_of(self, pictures: Sequence[str]) -> Integers:
        """-1 stands for a picture that has no cohort."""
        return np.array([self.numbers.get(each, -1) for each in pictures], int)

    def support(self, vectors: Floats, terms: Sequence[Terms], numbers: Integers) -> Support:
        """From each answer's text vector, its terms and its picture's number."""
        gain, typicality = np.zeros(len(numbers)), np.ones(len(numbers))
        for number in np.unique(numbers[numbers >= 0]).tolist():
            its, rows = self.pictures[number], np.flatnonzero(numbers == number)
            likeness = its.likeness(
                unit(vectors[rows] - self.centre), [terms[r] for r in rows.tolist()]
            )
            gain[rows] = its.evidence(likeness) - self.neutral
            typicality[rows] = np.interp(likeness.nearness, its.nearness, (0, 1))
        return Support(gain, typicality)
