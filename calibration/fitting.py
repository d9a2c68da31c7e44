"""Fitting a calibration to sets of answers that are known to be on topic."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from calibration.calibration import Calibration, logistic
from calibration.measures import Floats
from encoders.errors import InputError

# The share of on-topic answers that may meet each fate, in the set that fares worst.
OFF_TOPIC_SHARE = 0.0025
REVIEW_SHARE = 0.04
REREAD_SHARE = 0.047
FLAGGED_WORD_SHARE = 0.04
# This far below the off_topic threshold, in log odds, a second reading hardly ever helps.
BEYOND_DOUBT = 5.0
MIN_ANSWERS = round(1 / OFF_TOPIC_SHARE)
MAX_OFF_TOPIC_PAIRS = 200_000


class ScoredWords(NamedTuple):
    """Raw suspicions, which are minus infinity for a word that is never suspected."""

    worst: Floats  # Of each answer's most suspect word.
    right: Floats  # Of every true word, in the answers and in copies that were given a wrong one.
    wrong: Floats


class ScoredSet(NamedTuple):
    name: str
    own: Floats  # Each answer's raw score with its own picture.
    other: Floats  # Its scores with the set's other pictures, which stand for off-topic answers.
    words: ScoredWords | None


def fit_calibration(sets: Sequence[ScoredSet], model: str) -> Calibration:
    for each in sets:
        if len(each.own) < MIN_ANSWERS or not each.other.size:
            raise InputError(
                f"{each.name} has {len(each.own)} usable answers to {each.other.shape[1] + 1} "
                f"picture(s). A calibration needs {MIN_ANSWERS} answers and two pictures."
            )
    rng = np.random.default_rng(0)
    off_topic = [rng.permutation(each.other.ravel())[:MAX_OFF_TOPIC_PAIRS] for each in sets]
    groups = [each.own for each in sets], off_topic
    # Every set, and both of its classes, get equal weight.
    slope, intercept = _platt(*groups, [1 / len(group) for side in groups for group in side])
    if slope <= 0:
        raise InputError("These answers fit other pictures as well as their own. Check prompt_id.")

    def threshold(share: float, lowered_by: float = 0) -> float:
        score = min(float(np.quantile(each.own, share, method="lower")) for each in sets)
        return logistic(slope * score + intercept - lowered_by)

    word_slope, word_intercept, word_threshold = _fit_words([s.words for s in sets if s.words])
    return Calibration(
        format=1,
        model=model,
        slope=slope,
        intercept=intercept,
        off_topic_below=threshold(OFF_TOPIC_SHARE),
        review_below=threshold(REVIEW_SHARE),
        second_reading=(threshold(OFF_TOPIC_SHARE, BEYOND_DOUBT), threshold(REREAD_SHARE)),
        word_slope=word_slope,
        word_intercept=word_intercept,
        word_threshold=word_threshold,
        fitted_on="; ".join(f"{len(each.own)} answers of {each.name}" for each in sets),
    )


def _fit_words(sets: Sequence[ScoredWords]) -> tuple[float, float, float]:
    """The curve's slope and intercept, and the threshold. Every set gets equal weight."""
    if not sets:
        return 1, 0, 1
    wrong = [each.wrong[np.isfinite(each.wrong)] for each in sets]
    right = [each.right[np.isfinite(each.right)] for each in sets]
    if not any(map(len, wrong)):
        raise InputError("These answers are too alike: no word of one is wrong for another.")
    slope, intercept = _platt(wrong, right, [1 / len(each.worst) for each in sets] * 2)
    if slope <= 0:
        raise InputError("The VTC network can't tell wrong words from right. Train it for longer.")
    suspicion = max(np.quantile(s.worst, 1 - FLAGGED_WORD_SHARE, method="higher") for s in sets)
    # However tidy the answers, a flag never goes to a word that is more likely right than wrong.
    return slope, intercept, max(logistic(slope * float(suspicion) + intercept), 0.5)


def _platt(yes: list[Floats], no: list[Floats], weights: list[float]) -> tuple[float, float]:
    """A logistic curve's slope and intercept. Each group of scores has a weight for its members."""
    sizes = [len(group) for group in yes + no]
    curve = LogisticRegression(C=1e6, tol=1e-8, max_iter=1000).fit(
        np.concatenate(yes + no, dtype=np.float64)[:, None],
        np.repeat(np.arange(len(sizes)) < len(yes), sizes),
        sample_weight=np.repeat(weights, sizes),
    )
    return float(curve.coef_[0, 0]), float(curve.intercept_[0])
