"""From a probability to a decision, and to the default mark. Imports no arrays."""

import math
from collections.abc import Mapping
from enum import StrEnum
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

TOP_MARK = 5

Probability = Annotated[float, Field(ge=0, le=1)]


class Decision(StrEnum):
    ON_TOPIC = "on_topic"
    REVIEW = "review"
    OFF_TOPIC = "off_topic"
    UNSCORABLE = "unscorable"


class Stored(BaseModel):
    """A part of a calibration file."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """Without the cached properties, such as a version, which pydantic would copy too."""
        copied = super().model_copy(update=update, deep=deep)
        for name in vars(copied).keys() - type(self).model_fields.keys():
            del vars(copied)[name]
        return copied


class Thresholds(Stored):
    off_topic_below: Probability
    review_below: Probability

    @model_validator(mode="after")
    def _thresholds_in_order(self) -> Self:
        if self.off_topic_below > self.review_below:
            raise ValueError("off_topic_below is above review_below")
        return self

    def decision(
        self, relevance: float, *, advised: bool = False, spared: bool = False
    ) -> Decision:
        """An advised answer is never `on_topic`, and a spared one never `off_topic`."""
        if relevance >= self.review_below and not advised:
            return Decision.ON_TOPIC
        if relevance < self.off_topic_below and not spared:
            return Decision.OFF_TOPIC
        return Decision.REVIEW


def content_mark(decision: Decision, relevance: float, share_of_sentences_flagged: float) -> int:
    """Relevance on the mark scale, less up to a point for wrong words. Doubt is never a zero."""
    lowest = 0 if decision is Decision.OFF_TOPIC else 1
    return max(lowest, round(TOP_MARK * relevance - share_of_sentences_flagged))


def logistic(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds)) if log_odds > -700 else 0.0


def logit(probability: float) -> float:
    if probability in (0, 1):
        return math.inf if probability else -math.inf
    return math.log(probability / (1 - probability))
