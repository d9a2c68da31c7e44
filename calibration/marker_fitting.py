"""Fitting the marker, and what it would have given each marked answer had it not seen it."""

import numpy as np
from scipy.linalg import lapack

from pictomark.calibration.arrays import Floats, Integers, directions
from pictomark.calibration.exam_profile import ExamProfile
from pictomark.calibration.labelled import Answers
from pictomark.calibration.marker import (
    MOST_LEVELS,
    TRAIT_RANGES,
    Marker,
    kernel,
    phrases_of,
    question_of,
)
from pictomark.errors import InputError

RIDGE = 0.3
CLEAR = 3  # Standard errors.
FEWEST_MARKS, MOST_MARKS = 50, 4_000


def fit_marker(
    answers: Answers, exam: ExamProfile, log_odds: Floats
) -> tuple[Marker, Integers, Floats]:
    """Also the answers that it learnt from, and their leave-one-out estimates."""
    marked, earned = np.flatnonzero(np.isfinite(answers.marks)), _earned(answers)
    if not has_enough_marks(answers):
        raise InputError(
            f"{len(earned)} on-topic answers have a mark. Fitting marks needs {FEWEST_MARKS}, and "
            "not all the same. Mark more, or leave the mark column out."
        )
    *levels, off_topic = _scale(answers.marks[marked], earned, log_odds[marked])
    rows = np.sort(np.random.default_rng(0).permutation(marked)[:MOST_MARKS])
    wordings, marks = [answers.wordings[row] for row in rows], answers.marks[rows]
    traits = np.clip([each.traits for each in wordings], *TRAIT_RANGES)
    means, spreads = traits.mean(axis=0), traits.std(axis=0)
    spreads[spreads < 1e-6] = 1
    phrases = [phrases_of(each.words) for each in wordings]
    marker = Marker(
        levels=tuple(levels),
        off_topic=off_topic,
        intercept=0,
        trait_means=means,
        trait_spreads=spreads,
        weights=np.zeros(len(rows)),
        vectors=directions(exam.centred(answers.vectors[rows])),
        traits=((traits - means) / spreads).astype(np.float32),
        prompts=answers.prompts[rows].astype(np.int32),
        questions=np.array([question_of(each.question) for each in wordings], np.int64),
        phrase_counts=np.array(list(map(len, phrases)), np.int32),
        phrases=np.concatenate(phrases).astype(np.int32),
    )
    # Where two people marked an answer, their mean is the steadier lesson.
    targets = np.nanmean([marks, answers.second_marks[rows]], axis=0)
    inverse = _inverse(kernel(marker.marked, marker.marked) + RIDGE * np.eye(len(rows)))
    weights = inverse @ (targets - targets.mean())
    unseen = targets - weights / inverse.diagonal()
    # Regression huddles round the mean. Marks should spread as the examiners' do.
    usual = answers.random[rows] if answers.random[rows].sum() >= FEWEST_MARKS else ...
    stretch = marks[usual].std() / max(unseen[usual].std(), marks[usual].std() / 2, 1e-9)
    shift = marks[usual].mean() - stretch * unseen[usual].mean()
    fitted = {"weights": stretch * weights, "intercept": float(stretch * targets.mean() + shift)}
    return marker.model_copy(update=fitted), rows, stretch * unseen + shift


def has_enough_marks(answers: Answers) -> bool:
    return len(earned := _earned(answers)) >= FEWEST_MARKS and bool(np.ptp(earned))


def _earned(answers: Answers) -> Floats:
    earned: Floats = answers.marks[np.isfinite(answers.marks) & (answers.labels != 0)]
    return earned


def _scale(marks: Floats, earned: Floats, log_odds: Floats) -> list[int | float]:
    """The levels that on-topic answers earned, the best last, and then the mark for off topic."""
    levels = np.unique(earned)
    levels = levels[
        np.linspace(0, len(levels) - 1, min(len(levels), MOST_LEVELS)).round().astype(int)
    ]
    # On some scales 1 is the best. It takes clear evidence to believe that.
    if np.ptp(log_odds) and np.corrcoef(marks, log_odds)[0, 1] * len(marks) ** 0.5 < -CLEAR:
        scale = np.append(levels[::-1], marks.max())
    else:
        # Where no off-topic answer was marked, the lowest mark given may still be a pass.
        scale = np.append(levels, marks.min() if len(marks) > len(earned) else min(marks.min(), 0))
    return list((scale.astype(int) if (scale % 1 == 0).all() else scale).tolist())


def _inverse(positive: Floats) -> Floats:
    """By Cholesky factors, which takes a third of the time."""
    upper, _ = lapack.dpotri(lapack.dpotrf(positive)[0])
    inverse: Floats = upper + np.triu(upper, 1).T
    return inverse
