"""Fitting a model's own calibration, for any picture, to sets of answers that are on topic."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pictomark.calibration.arrays import Floats
from pictomark.calibration.calibration import Calibration
from pictomark.calibration.curves import fit_curve
from pictomark.calibration.decisions import logistic, logit
from pictomark.calibration.guarantee import (
    Risk,
    Sample,
    answers_needed,
    fit_thresholds,
    fit_word_threshold,
)
from pictomark.errors import InputError

# Stricter than an exam's own, because it will meet pictures unlike these.
RISK = Risk(false_flags=0.005, reviews=0.045, false_word_flags=0.03)
REREAD_SHARE = 0.065
# This far below the off_topic threshold, in log odds, a second reading hardly ever helps.
BEYOND_DOUBT = 5.0
MAX_OFF_TOPIC_PAIRS = 200_000


class ScoredWords(NamedTuple):
    """Raw suspicions, which are minus infinity for a word that is never suspected."""

    worst: Floats  # Of each truthful answer's most suspect word.
    right: Floats  # Of every true word.
    wrong: Floats


class ScoredSet(NamedTuple):
    name: str
    own: Floats  # Each answer's raw score with its own picture.
    other: Floats  # Its scores with the set's other pictures, which stand for off-topic answers.
    words: ScoredWords | None


def fit_calibration(sets: Sequence[ScoredSet], model: str) -> Calibration:
    """Every set counts equally in a curve, and the one that fares worst sets each threshold."""
    needed = answers_needed(RISK.false_flags)
    for each in sets:
        if len(each.own) < needed or not each.other.size:
            raise InputError(
                f"{each.name} has {len(each.own)} usable responses to {each.other.shape[1] + 1} "
                f"picture(s). A model's calibration needs {needed} responses and two pictures."
            )
    rng = np.random.default_rng(0)
    off_topic = [rng.permutation(each.other.ravel())[:MAX_OFF_TOPIC_PAIRS] for each in sets]
    [slope], intercept = fit_curve([each.own for each in sets], off_topic, [1] * 2 * len(sets))
    if slope <= 0:
        raise InputError(
            "These responses fit other pictures as well as their own. Check prompt_id."
        )
    log_odds = [slope * each.own + intercept for each in sets]
    limits = [fit_thresholds(Sample.honest(each), RISK) for each in log_odds]
    off_topic_below = min(each.off_topic_below for each in limits)
    review_below = min(each.review_below for each in limits)
    reread = min(float(np.quantile(each, REREAD_SHARE, method="lower")) for each in log_odds)
    words = [each.words for each in sets if each.words]
    word_slope, word_intercept = fit_word_curve(words) if words else (1, 0)
    return Calibration(
        format=2,
        model=model,
        fitted_on="; ".join(f"{len(each.own)} answers of {each.name}" for each in sets),
        risk=RISK,
        slope=slope,
        intercept=intercept,
        off_topic_below=off_topic_below,
        review_below=review_below,
        second_reading=(logistic(logit(off_topic_below) - BEYOND_DOUBT), logistic(reread)),
        straying=(off_topic_below, review_below),
        word_slope=word_slope,
        word_intercept=word_intercept,
        word_threshold=max(
            (fit_word_threshold(word_slope * each.worst + word_intercept, RISK) for each in words),
            default=1,
        ),
    )


def fit_word_curve(sets: Sequence[ScoredWords]) -> tuple[float, float]:
    """Its slope and intercept. Wrong words keep the share that they have in their set."""
    wrong = [each.wrong[np.isfinite(each.wrong)] for each in sets]
    right = [each.right[np.isfinite(each.right)] for each in sets]
    if not any(map(len, wrong)):
        raise InputError(
            "These responses are too alike. No word from one of them can be used as a wrong word "
            "in another."
        )
    totals = [max(len(a) + len(b), 1) for a, b in zip(wrong, right, strict=True)]
    shares = [len(each) / total for each, total in zip(wrong + right, totals * 2, strict=True)]
    [slope], intercept = fit_curve(wrong, right, shares)
    if slope <= 0:
        raise InputError("The VTC network can't tell these wrong words from the right ones.")
    return slope, intercept
