"""What an exam knows, frozen: its pictures, and answers that are known to fit each of them."""

from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from pictomark.calibration.arrays import Flags, Floats, Integers, StoredArray, unit
from pictomark.calibration.decisions import Stored, Thresholds

CLUES = 6
# Of the soft maximum: over pictures, over a prompt's references, and over other prompts' of these.
PICTURE_SOFTNESS, REFERENCE_SOFTNESS, RIVAL_SOFTNESS = 0.01, 0.07, 0.05
HALF_TRUSTED = 5  # So many references count half as much as a great many.
TEXTS_AT_ONCE = 512


class PromptProfile(Stored):
    name: str
    picture: str  # The file's SHA-256.
    references: int = Field(ge=0)
    thresholds: Thresholds | None = None  # With no labelled answers, it is only the others' rival.


class Pairs(NamedTuple):
    """Texts, by rising row, each with a prompt and its raw score for that prompt."""

    texts: Integers
    prompts: Integers
    scores: Floats


class ExamProfile(Stored):
    prompts: tuple[PromptProfile, ...]
    weights: tuple[float, ...] = Field(min_length=CLUES, max_length=CLUES)
    intercept: float
    doubt_below: float  # An answer with a lower raw score is never `on_topic`.
    centre: StoredArray  # The usual answer's vector, which says nothing about any one picture.
    pictures: StoredArray
    references: StoredArray  # Less the centre, prompt by prompt.
    read_twice: bool | None = None  # Whether its thresholds count on the second reader.

    @model_validator(mode="after")
    def _arrays_fit(self) -> Self:
        rows = len(self.prompts), sum(each.references for each in self.prompts)
        if (self.pictures.shape, self.references.shape) != tuple(
            (count, *self.centre.shape) for count in rows
        ):
            raise ValueError("the arrays don't match the prompts")
        return self

    @cached_property
    def calibrated(self) -> dict[str, int]:
        """The numbers of the prompts that have thresholds, by picture."""
        return {each.picture: at for at, each in enumerate(self.prompts) if each.thresholds}

    def centred(self, vectors: Floats) -> Floats:
        return unit(vectors - self.centre)

    def log_odds(self, scores: Floats, vectors: Floats, prompts: Integers) -> Floats:
        """From each answer's raw score, text vector and prompt."""
        pairs = Pairs(np.arange(len(scores)), prompts, scores)
        return self.clues(vectors, pairs) @ self.weights + self.intercept

    def clues(
        self,
        vectors: Floats,
        pairs: Pairs,
        itself: Integers | None = None,
        hidden: Integers | None = None,
    ) -> Floats:
        """The raw score, then likeness to the prompt and to its best rival, in both ways.

        For each text, `itself` gives the reference that it is and mustn't meet. For each pair,
        `hidden` gives a prompt that doesn't count as a rival. In both, -1 stands for none.
        """
        clues, columns = np.empty((len(pairs.texts), CLUES)), np.arange(len(self.prompts))
        texts = np.unique(pairs.texts)
        for rows in np.array_split(texts, 1 + len(texts) // TEXTS_AT_ONCE) if len(texts) else ():
            its = slice(*np.searchsorted(pairs.texts, [rows[0], rows[-1] + 1]))
            at, prompts = np.searchsorted(rows, pairs.texts[its]), pairs.prompts[its]
            pictures = vectors[rows] @ self.pictures.T
            references = self._likeness(vectors[rows], None if itself is None else itself[rows])
            rivals = columns != prompts[:, None]
            if hidden is not None:
                rivals &= columns != hidden[its, None]
            trust = self._counts[prompts] / (self._counts[prompts] + HALF_TRUSTED)
            clues[its].T[:] = (
                pairs.scores[its],
                pictures[at, prompts],
                _best_rival(pictures[at], rivals, PICTURE_SOFTNESS),
                trust * np.where(trust, references[at, prompts], 0),
                trust * _best_rival(references[at], rivals, RIVAL_SOFTNESS),
                trust,
            )
        return clues

    def _likeness(self, vectors: Floats, itself: Integers | None) -> Floats:
        """Of each text to each prompt's references: minus infinity where there are none."""
        counts, present = self._counts, np.flatnonzero(self._counts)
        likeness = np.full((len(vectors), len(counts)), -np.inf, np.float32)
        if len(present):
            starts = (counts.cumsum() - counts)[present]
            nearness = np.exp(self.centred(vectors) @ self._references.T / REFERENCE_SOFTNESS)
            met = np.tile(counts[present], (len(vectors), 1))
            if itself is not None:
                own = np.flatnonzero(itself >= 0)
                nearness[own, itself[own]] = 0
                met[own, np.searchsorted(starts, itself[own], side="right") - 1] -= 1
            means = np.add.reduceat(nearness, starts, axis=1) / met
            likeness[:, present] = REFERENCE_SOFTNESS * np.log(means)
        return likeness

    @cached_property
    def _counts(self) -> Integers:
        return np.array([each.references for each in self.prompts])

    @cached_property
    def _references(self) -> Floats:
        return unit(self.references)


def _best_rival(likeness: Floats, rivals: Flags, softness: float) -> Floats:
    """A soft maximum that is at least zero, which also serves where there is no rival."""
    nearness = np.exp(likeness / softness, dtype=np.float64)
    best: Floats = softness * np.log1p((nearness * rivals).sum(axis=1))
    return best
