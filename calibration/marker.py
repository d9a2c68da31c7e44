"""Marks on the examiners' own scale, by kernel ridge regression on the answers that they marked."""

import zlib
from collections.abc import Sequence, Sized
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from pictomark.calibration.arrays import Floats, Integers, StoredArray, unit
from pictomark.calibration.decisions import TOP_MARK, Decision, Stored
from pictomark.calibration.scale import DECIMALS, Scale

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

PHRASE_BUCKETS = 2**18
# Raw score, worst word's suspicion, unlisted words, log length. Past these, more tells nothing.
LEAST_SUSPICION = -4.0
TRAIT_RANGES = np.array([[-np.inf, LEAST_SUSPICION, 0, 0], [np.inf, 4, 2, np.inf]])
ROWS_AT_ONCE = 1_024
MOST_LEVELS = 101
MARK = "mark"  # What results call the first of the mark columns.
ESSAY_WORDS = 80  # Where the middle answer is this long, the marker reads essays.
ESSAY_REACH = 10  # How far, in squared standard deviations, an essay's traits count as alike.


class Wording(NamedTuple):
    """What the marker reads of one answer, besides its vector."""

    words: Sequence[str]
    question: str
    traits: tuple[float, ...]  # Four, or for an essay many more.


class MarkerInputs(NamedTuple):
    """Answers, ready to be compared."""

    vectors: Floats  # Centred, at unit length.
    phrases: "csr_matrix"
    traits: Floats
    prompts: Integers
    questions: Integers


def phrases_of(words: Sequence[str]) -> list[int]:
    """Its words and pairs of words, as hashes."""
    edged = ["^", *words, "$"]
    phrases = [*edged, *map(" ".join, pairwise(edged))]
    return sorted({hashed(phrase) % PHRASE_BUCKETS for phrase in phrases})


def is_essay(traits: Sized) -> bool:
    return len(traits) > len(TRAIT_RANGES.T)


def clipped_traits(wordings: Sequence[Wording]) -> Floats:
    traits = np.array([each.traits for each in wordings], float)
    return traits if is_essay(traits[0]) else np.clip(traits, *TRAIT_RANGES)


def question_of(text: str) -> int:
    return hashed("".join(filter(str.isalnum, text.casefold())))


def kernel(these: MarkerInputs, those: MarkerInputs) -> Floats:
    """Like meaning and wording count anywhere, and double for the same picture and question.

    Essays on one picture all mean much the same, so only their wording and traits count.
    """
    wording = (these.phrases @ those.phrases.T).toarray()
    # One odd trait, such as a very long sentence, mustn't make an essay unlike every other.
    limit = 3 if (essays := is_essay(those.traits.T)) else np.inf
    first, second = (each.traits.clip(-limit, limit) for each in (these, those))
    squares = [np.square(each).sum(axis=1) for each in (first, second)]
    apart = squares[0][:, None] + squares[1] - 2 * first @ second.T
    if essays:
        return np.asarray(wording + np.exp(-apart / (ESSAY_REACH * first.shape[1])))
    alike = np.exp(2 * (these.vectors @ those.vectors.T - 1))
    alike += wording
    picture = these.prompts[:, None] == those.prompts
    question = picture & (these.questions[:, None] == those.questions)
    alike *= 1 + np.float32(0.5) * picture + np.float32(0.5) * question
    return np.asarray(alike + np.exp(-apart / 8))


class MarkWeights(Stored):
    weights: StoredArray
    intercept: float


class Marker(Stored):
    levels: tuple[int | float, ...] = Field(min_length=2)  # The best last. Format 2 has the ends.
    off_topic: int | float
    intercept: float
    trait_means: StoredArray
    trait_spreads: StoredArray
    # A row for each marked answer:
    weights: StoredArray
    vectors: StoredArray
    traits: StoredArray
    prompts: StoredArray
    questions: StoredArray
    phrase_counts: StoredArray
    phrases: StoredArray  # All their phrases, end to end.
    others: dict[str, MarkWeights] | None = None  # Further mark columns, by name.

    @model_validator(mode="after")
    def _arrays_fit(self) -> Self:
        columns = [self.vectors, self.traits, self.prompts, self.questions, self.phrase_counts]
        columns += [each.weights for each in (self.others or {}).values()]
        if {each.shape[:1] for each in columns} != {self.weights.shape} or not (
            self.phrases.shape == (self.phrase_counts.sum(),)
            and ((self.phrases >= 0) & (self.phrases < PHRASE_BUCKETS)).all()
        ):
            raise ValueError("the arrays don't match each other")
        return self

    @property
    def reads_essays(self) -> bool:
        """Then it needs no vectors, and serves any picture."""
        return is_essay(self.trait_means)

    @cached_property
    def scale(self) -> Scale:
        """That of its estimates, with the finest step between its levels."""
        marks = np.unique([self.off_topic, *self.levels])
        span = float(marks[-1] - marks[0])
        steps = min(round(span / max(np.diff(marks).min(), 10**-DECIMALS)), MOST_LEVELS - 1)
        return Scale(
            lowest=marks[0],
            highest=marks[-1],
            step=span / steps,
            lowest_is_best=self.levels[-1] < self.off_topic,
        )

    @cached_property
    def marked(self) -> MarkerInputs:
        phrases = _bags(self.phrases, self.phrase_counts)
        return MarkerInputs(unit(self.vectors), phrases, self.traits, self.prompts, self.questions)

    def estimates(
        self, wordings: Sequence[Wording], centred: Floats, prompts: Integers
    ) -> list[dict[str, float]]:
        """For each answer, by mark column."""
        columns: dict[str, Marker | MarkWeights] = {MARK: self, **(self.others or {})}
        found: list[dict[str, float]] = []
        for start in range(0, len(wordings), ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            phrases = [phrases_of(each.words) for each in wordings[rows]]
            traits = clipped_traits(wordings[rows])
            inputs = MarkerInputs(
                centred[rows],
                _bags(np.concatenate(phrases), np.array(list(map(len, phrases)))),
                ((traits - self.trait_means) / self.trait_spreads).astype(np.float32),
                prompts[rows],
                np.array([question_of(each.question) for each in wordings[rows]]),
            )
            alike = kernel(inputs, self.marked)
            marks = np.array([alike @ each.weights + each.intercept for each in columns.values()])
            found += [dict(zip(columns, each, strict=True)) for each in marks.T.tolist()]
        return found

    def mark(self, estimate: float, decision: Decision) -> int | float:
        """Format 1's: the nearest level. Doubt never gets the mark for being off topic."""
        if decision is Decision.OFF_TOPIC:
            return self.off_topic
        doubted = decision is Decision.REVIEW
        levels = [level for level in self.levels if not (doubted and level == self.off_topic)]
        return min(levels, key=lambda level: abs(level - estimate))

    def rescaled(self, default_mark: int) -> float:
        """An estimate for an answer to a picture that the examiners never marked."""
        return self.off_topic + (self.levels[-1] - self.off_topic) * default_mark / TOP_MARK


def hashed(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def _bags(phrases: Integers, counts: Integers) -> "csr_matrix":
    from scipy.sparse import csr_matrix  # Scoring without marks has no need of its slow import.

    lengths = np.repeat(counts.astype(np.float32) ** -0.5, counts)
    return csr_matrix((lengths, phrases, [0, *counts.cumsum()]), (len(counts), PHRASE_BUCKETS))
