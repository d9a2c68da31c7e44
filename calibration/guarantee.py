"""Thresholds whose error rates hold on unseen answers, by order statistics (Wilks 1941).

If at most k of n answers drawn at random lie past a threshold, its true rate is at most p with
confidence 1 - P(Binomial(n, p) <= k), whatever the scores' distribution.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from pictomark.calibration.arrays import Flags, Floats
from pictomark.calibration.decisions import Stored, Thresholds, logistic, logit

CONFIDENCE = 0.95
# However much risk is allowed, no flag goes against the odds, and no near certainty is reviewed.
EVEN_ODDS, NEARLY_CERTAIN = 0.5, 0.98
# In log odds. It keeps an answer that ties with the threshold safe from the rounding of floats.
CLEARANCE = 1e-3


class Risk(Stored):
    """Upper limits, as shares."""

    false_flags: Annotated[float, Field(gt=0, le=0.5)] = 0.01  # Of on-topic answers.
    reviews: Annotated[float, Field(ge=0, le=1)] = 0.05  # Of all answers.
    false_word_flags: Annotated[float, Field(gt=0, le=0.5)] = 0.05  # Of truthful answers.


class Sample(NamedTuple):
    """Answers drawn at random."""

    log_odds: Floats
    on_topic: Flags
    advised: Flags
    spared: Flags

    @classmethod
    def honest(cls, log_odds: Floats) -> "Sample":
        none = np.zeros(len(log_odds), bool)
        return cls(log_odds, ~none, none, none)


def answers_needed(rate: float) -> int:
    return math.ceil(math.log(1 - CONFIDENCE) / math.log(1 - rate))


def lowest_rate(answers: int) -> float:
    """The lowest rate that so many answers can vouch for."""
    return 1 - math.pow(1 - CONFIDENCE, 1 / answers)


def errors_allowed(answers: int, rate: float, part: float = 1) -> int:
    """It is zero where there are too few answers, which then vouch for less than the rate.

    Cross-validation sees only a `part` of the sample, and should be as strict as the whole will be.
    """
    from scipy.stats import binom  # Scoring has no need of its slow import.

    return max(round(part * binom.ppf(1 - CONFIDENCE, round(answers / part), rate)) - 1, 0)


def vouches_for(rate: float, cases: int, answers: int) -> bool:
    from scipy.stats import binom

    return bool(binom.cdf(cases, answers, rate) <= 1 - CONFIDENCE)


def lower_limit(scores: Floats, allowed: int, clearance: float = CLEARANCE) -> float:
    """At most `allowed` of the scores lie below it."""
    if allowed >= len(scores):
        return math.inf
    return float(np.partition(scores, allowed)[allowed]) - clearance


def fit_thresholds(sample: Sample, risk: Risk, part: float = 1) -> Thresholds:
    log_odds, honest = sample.log_odds, sample.log_odds[sample.on_topic]
    off = lower_limit(honest, errors_allowed(len(honest), risk.false_flags, part))
    off = min(off, logit(EVEN_ODDS))
    # An advisory sends an answer to review whatever its score, as does being spared a flag.
    rest = np.where(sample.advised, -np.inf, log_odds)[(log_odds >= off) | sample.spared]
    review = lower_limit(rest, errors_allowed(len(log_odds), risk.reviews, part))
    review = max(min(review, logit(NEARLY_CERTAIN)), off) if risk.reviews else off
    return Thresholds(off_topic_below=logistic(off), review_below=logistic(review))


def fit_word_threshold(worst: Floats, risk: Risk, part: float = 1) -> float:
    """From the log odds of the most suspect word of each truthful answer in a random sample."""
    limit = -lower_limit(-worst, errors_allowed(len(worst), risk.false_word_flags, part))
    return max(logistic(limit), EVEN_ODDS)
