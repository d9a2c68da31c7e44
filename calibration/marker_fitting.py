"""Fitting the marker, and what it would have given each marked answer had it not seen it."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from pictomark.calibration.arrays import Flags, Floats, Integers, directions
from pictomark.calibration.exam_profile import ExamProfile
from pictomark.calibration.labelled import Answers
from pictomark.calibration.marker import (
    MARK,
    Marker,
    MarkWeights,
    clipped_traits,
    is_essay,
    kernel,
    phrases_of,
    question_of,
)
from pictomark.calibration.scale import Scale
from pictomark.errors import InputError

RIDGE, ESSAY_RIDGE = 0.3, 0.8
CLEAR = 3  # Standard errors.
FEWEST_MARKS, MOST_MARKS = 50, 4_000


class Unseen(NamedTuple):
    """Answers by their rows, with their leave-one-out estimates."""

    rows: Integers
    estimates: Floats


def fit_marker(
    answers: Answers, exam: ExamProfile, scale: Scale
) -> tuple[Marker, Mapping[str, Unseen]]:
    """Each of the mark columns is learnt from the answers that have the first."""
    essays = is_essay(answers.wordings[0].traits)
    # An off-topic essay's zero says nothing about how it is written.
    marked = np.isfinite(answers.marks) & ~(essays & (answers.labels == 0))
    rows = np.sort(np.random.default_rng(0).permutation(np.flatnonzero(marked))[:MOST_MARKS])
    for name, marks in answers.mark_columns.items():
        _require_enough(name, _earned(answers, marks))
    marker = _unweighted(answers, exam, scale, rows)
    similar = kernel(marker.marked, marker.marked)
    similar += (ESSAY_RIDGE if essays else RIDGE) * np.eye(len(rows))
    weights, unseen = {}, {}
    for name, marks in answers.mark_columns.items():
        # Where two people marked an answer, their mean is the steadier lesson.
        second = answers.second_marks if name == MARK else marks
        has = np.isfinite(marks[rows])
        its = rows[has]
        targets = np.nanmean([marks[its], second[its]], axis=0)
        weights[name], estimates = _regress(similar, has, targets, marks[its], answers.random[its])
        unseen[name] = Unseen(its, estimates)
    fitted = dict(weights.pop(MARK)) | {"others": weights or None}
    return marker.model_copy(update=fitted), unseen


def has_enough_marks(answers: Answers) -> bool:
    return _are_enough(_earned(answers, answers.marks))


def scale_for(answers: Answers, log_odds: Floats, given: Scale | None) -> Scale:
    """The exam's own, or else a usual one. Only which end is best is ever learnt."""
    marked = np.isfinite(answers.marks)
    marks, log_odds = answers.marks[marked], log_odds[marked]
    every = np.concatenate([*answers.mark_columns.values(), answers.second_marks])
    every = np.unique(every[np.isfinite(every)])
    scale = given or Scale.inferred(every.tolist())
    # On some scales 1 is the best. It takes clear evidence to believe that.
    varied = np.ptp(log_odds) and np.ptp(marks)
    if not (varied and np.corrcoef(marks, log_odds)[0, 1] * len(marks) ** 0.5 < -CLEAR):
        return scale
    if not given:
        scale = Scale.of(math.floor(every[0]), math.ceil(every[-1]), min(scale.step, 1))
    return scale.model_copy(update={"lowest_is_best": True})


def _earned(answers: Answers, marks: Floats) -> Floats:
    earned: Floats = marks[np.isfinite(marks + answers.marks) & (answers.labels != 0)]
    return earned


def _are_enough(earned: Floats) -> bool:
    return len(earned) >= FEWEST_MARKS and bool(np.ptp(earned))


def _require_enough(name: str, earned: Floats) -> None:
    if not _are_enough(earned):
        which = "a mark" if name == MARK else f"both a mark and one under {name}"
        raise InputError(
            f"{len(earned)} on-topic responses have {which}. Fitting marks needs {FEWEST_MARKS}, "
            "and not all the same. Mark more, or leave the mark column out."
        )


def _unweighted(answers: Answers, exam: ExamProfile, scale: Scale, rows: Integers) -> Marker:
    wordings = [answers.wordings[row] for row in rows]
    traits = clipped_traits(wordings)
    means, spreads = traits.mean(axis=0), traits.std(axis=0)
    spreads[spreads < 1e-6] = 1
    phrases = [phrases_of(each.words) for each in wordings]
    vectors = directions(exam.centred(answers.vectors[rows]))
    return Marker(
        levels=(scale.worst, scale.best),
        off_topic=scale.worst,
        intercept=0,
        trait_means=means,
        trait_spreads=spreads,
        weights=np.zeros(len(rows)),
        vectors=vectors[:, :0] if is_essay(means) else vectors,
        traits=((traits - means) / spreads).astype(np.float32),
        prompts=answers.prompts[rows].astype(np.int32),
        questions=np.array([question_of(each.question) for each in wordings], np.int64),
        phrase_counts=np.array(list(map(len, phrases)), np.int32),
        phrases=np.concatenate(phrases).astype(np.int32),
    )


def _regress(
    similar: Floats, has: Flags, targets: Floats, marks: Floats, random: Flags
) -> tuple[MarkWeights, Floats]:
    """Also the leave-one-out estimates. An answer that `has` no mark gets no weight."""
    inverse = _inverse(similar if has.all() else similar[np.ix_(has, has)])
    weights = np.zeros(len(has))
    weights[has] = inverse @ (targets - targets.mean())
    unseen = targets - weights[has] / inverse.diagonal()
    # Regression huddles round the mean. Marks should spread as the examiners' do.
    usual = random if random.sum() >= FEWEST_MARKS else ...
    stretch = marks[usual].std() / max(unseen[usual].std(), marks[usual].std() / 2, 1e-9)
    shift = marks[usual].mean() - stretch * unseen[usual].mean()
    intercept = float(stretch * targets.mean() + shift)
    return MarkWeights(weights=stretch * weights, intercept=intercept), stretch * unseen + shift


def _inverse(positive: Floats) -> Floats:
    """By Cholesky factors, which takes a third of the time."""
    upper, _ = lapack.dpotri(lapack.dpotrf(positive)[0])
    inverse: Floats = upper + np.triu(upper, 1).T
    return inverse
