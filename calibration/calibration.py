"""A calibration: how one model's raw scores become probabilities, decisions and marks."""

import hashlib
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, ValidationError, model_validator

from pictomark.atomic_write import replacing
from pictomark.calibration.cohort import Cohort
from pictomark.calibration.decisions import (
    TOP_MARK,
    Decision,
    Probability,
    Thresholds,
    logistic,
    logit,
)
from pictomark.calibration.exam_profile import ExamProfile
from pictomark.calibration.guarantee import Risk
from pictomark.calibration.marker import Marker
from pictomark.calibration.scale import Mark, Scale
from pictomark.errors import ModelError

FILE_NAME = "calibration.json"


class Calibration(Thresholds):
    """Its own curve and thresholds serve any picture that isn't one of `exam`'s."""

    # Format 1 was fitted to pictures read whole and marks made from relevance, and keeps them.
    format: Literal[1, 2]
    model: str
    fitted_on: str = ""
    risk: Risk
    slope: float = Field(gt=0)
    intercept: float
    second_reading: tuple[Probability, Probability]  # The first reader's relevance: from, to.
    # A part of a response fails below the first, and is weak below the second. They are apart from
    # the thresholds so that moving those changes nothing that a network must read.
    straying: tuple[Probability, Probability]
    word_slope: float = Field(gt=0)
    word_intercept: float
    word_threshold: Probability
    exam: ExamProfile | None = None
    marker: Marker | None = None
    mark_scale: Scale | None = None  # Where it was never set, see `scale_in_force`.
    cohort: Cohort | None = None  # Without `exam`, it was learnt from unlabelled answers.

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if any(low > high for low, high in (self.second_reading, self.straying)):
            raise ValueError("second_reading and straying should give their lower end first")
        if self.marker and not self.exam:
            raise ValueError("a marker needs its exam")
        return self

    @classmethod
    def load(cls, path: Path) -> Self:
        """From the file, or from the folder that holds it."""
        path = path / FILE_NAME if path.is_dir() else path
        try:
            return cls.parse(path.read_bytes(), str(path))
        except OSError as error:
            raise ModelError(
                f"Can't read the calibration {path}: {error.strerror}. `pictomark calibrate` makes "
                "one for an exam, and `pictomark train calibration` a model's own."
            ) from error

    @classmethod
    def parse(cls, content: str | bytes, source: str) -> Self:
        try:
            return cls.model_validate_json(content)
        except ValidationError as error:
            problem = error.errors()[0]
            detail = ": ".join([*map(str, problem["loc"]), problem["msg"]])
            raise ModelError(
                f"{source} isn't a calibration that this release can read ({detail})."
            ) from error

    def save(self, path: Path) -> None:
        with replacing(path) as draft:
            draft.write_text(self.model_dump_json(indent=1, exclude_none=True) + "\n", "utf-8")

    @cached_property
    def version(self) -> str:
        return _digest(self.model_dump_json(exclude_none=True))

    @cached_property
    def curves(self) -> str:
        """A digest of all that changes what the networks read, or a relevance or estimate."""
        kept = {"model", "slope", "intercept", "second_reading", "straying", "exam", "marker"}
        limits: Any = {"exam": {"doubt_below": True, "prompts": {"__all__": {"thresholds"}}}}
        calibrated = list(self.exam.calibrated) if self.exam else []
        kept |= {"format", "cohort"} if self.format > 1 else set()
        if self.format == 1:  # Its digest is from before these fields.
            limits["exam"]["read_twice"], limits["marker"] = True, {"others"}
        return _digest(self.model_dump_json(include=kept, exclude=limits) + "".join(calibrated))

    @cached_property
    def scale_in_force(self) -> Scale:
        return self.mark_scale or (self.marker.scale if self.marker else Scale())

    @property
    def scale(self) -> tuple[Mark, Mark]:
        """The worst mark and the best."""
        return self.scale_in_force.worst, self.scale_in_force.best

    def rescaled(self, scale: Scale) -> Self:
        """With the same format and `curves`, so that only marks change, and without a network."""
        return self.model_copy(update={"mark_scale": scale})

    def mark(self, decision: Decision, share: float, estimate: float | None = None) -> Mark:
        """From the marker's estimate if there is one, or else the default mark's share, 0 to 1."""
        marker = self.marker
        if self.format == 1 and not self.mark_scale:
            default = round(TOP_MARK * share)
            if not marker:
                return default
            return marker.mark(marker.rescaled(default) if estimate is None else estimate, decision)
        if marker and estimate is not None:
            share = marker.scale.share(estimate)
        return self.scale_in_force.mark(share, decision)

    def knows(self, picture: str) -> bool:
        """Whether the picture with this digest has thresholds of its exam's own."""
        return self.exam is not None and picture in self.exam.calibrated

    def has_cohort(self, picture: str) -> bool:
        return self.cohort is not None and picture in self.cohort.numbers

    def needs_vectors(self, picture: str) -> bool:
        return self.knows(picture) or self.has_cohort(picture)

    def reads_twice(self, picture: str) -> bool:
        """Whether a doubtful answer to it goes to the second reader."""
        return self.format > 1 or not self.knows(picture)

    def thresholds(self, picture: str) -> Thresholds:
        exam = self.exam if self.knows(picture) else None
        return (exam and exam.prompts[exam.calibrated[picture]].thresholds) or self

    def doubts(self, picture: str, score: float) -> bool:
        """What the model itself doubts is never `on_topic`, however like other answers it is."""
        if self.exam and self.knows(picture):
            return score < self.exam.doubt_below
        return self.has_cohort(picture) and score < self._plainly_fits

    def spares(self, score: float, guesswork: bool) -> bool:
        """Unusual wording can be far from an exam's other answers, and still plainly fit.

        With no labels to go by, nothing is off topic unless the model itself says so.
        """
        if self.cohort and not self.exam:
            return guesswork or score >= self.score_at(self.off_topic_below)
        return guesswork or score >= self._plainly_fits

    @cached_property
    def _plainly_fits(self) -> float:
        return self.score_at(self.review_below)

    def relevance(self, score: float) -> float:
        return logistic(self.slope * score + self.intercept)

    def score_at(self, relevance: float) -> float:
        """The raw score that has this relevance."""
        return self.score_of(logit(relevance))

    def score_of(self, log_odds: float) -> float:
        return (log_odds - self.intercept) / self.slope

    def word_probability(self, suspicion: float) -> float:
        return logistic(self.word_slope * suspicion + self.word_intercept)

    def suspicion_at(self, probability: float) -> float:
        """The raw suspicion of a word that has this probability of being wrong."""
        return (logit(probability) - self.word_intercept) / self.word_slope


def _digest(content: str) -> str:
    return hashlib.sha256(content.encode()).hexdigest()[:12]
