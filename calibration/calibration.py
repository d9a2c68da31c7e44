"""A calibration: how one model's raw scores become probabilities, decisions and marks."""

import hashlib
import math
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from encoders.errors import ModelError
from encoders.files import replacing

FILE_NAME = "calibration.json"
TOP_MARK = 5

Probability = Annotated[float, Field(ge=0, le=1)]


class Decision(StrEnum):
    ON_TOPIC = "on_topic"
    REVIEW = "review"
    OFF_TOPIC = "off_topic"
    UNSCORABLE = "unscorable"


class Calibration(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    format: Literal[1]
    model: str
    slope: float = Field(gt=0)
    intercept: float
    off_topic_below: Probability
    review_below: Probability
    second_reading: tuple[Probability, Probability]  # The first reader's relevance: from, to.
    word_slope: float = Field(gt=0)
    word_intercept: float
    word_threshold: Probability
    fitted_on: str = ""

    @model_validator(mode="after")
    def _thresholds_in_order(self) -> Self:
        if self.off_topic_below > self.review_below:
            raise ValueError("off_topic_below is above review_below")
        if self.second_reading[0] > self.second_reading[1]:
            raise ValueError("second_reading should give its lower end first")
        return self

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            return cls.model_validate_json(path.read_bytes())
        except OSError as error:
            raise ModelError(
                f"Can't read the calibration {path}: {error.strerror}. "
                "`pictomark train calibration` makes one."
            ) from error
        except ValidationError as error:
            problem = error.errors()[0]
            detail = ": ".join([*map(str, problem["loc"]), problem["msg"]])
            raise ModelError(
                f"{path} isn't a calibration that this release can read ({detail})."
            ) from error

    def save(self, path: Path) -> None:
        with replacing(path) as draft:
            draft.write_text(self.model_dump_json(indent=1) + "\n", "utf-8")

    @cached_property
    def version(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:12]

    def relevance(self, score: float) -> float:
        return logistic(self.slope * score + self.intercept)

    def score_at(self, relevance: float) -> float:
        """The raw score that has this relevance."""
        return (_logit(relevance) - self.intercept) / self.slope

    def word_probability(self, suspicion: float) -> float:
        return logistic(self.word_slope * suspicion + self.word_intercept)

    def suspicion_at(self, probability: float) -> float:
        """The raw suspicion of a word that has this probability of being wrong."""
        return (_logit(probability) - self.word_intercept) / self.word_slope

    def decision(
        self, relevance: float, *, advised: bool = False, guesswork: bool = False
    ) -> Decision:
        """An advisory rules out `on_topic`, and guessing at the words rules out `off_topic`."""
        if relevance >= self.review_below and not advised:
            return Decision.ON_TOPIC
        if relevance < self.off_topic_below and not guesswork:
            return Decision.OFF_TOPIC
        return Decision.REVIEW


def content_mark(decision: Decision, relevance: float, share_of_sentences_flagged: float) -> int:
    """Relevance on the mark scale, less up to a point for wrong words. Doubt is never a zero."""
    lowest = 0 if decision is Decision.OFF_TOPIC else 1
    return max(lowest, round(TOP_MARK * relevance - share_of_sentences_flagged))


def logistic(logit: float) -> float:
    return 1 / (1 + math.exp(-logit)) if logit > -700 else 0.0


def _logit(probability: float) -> float:
    if probability in (0, 1):
        return math.inf if probability else -math.inf
    return math.log(probability / (1 - probability))
