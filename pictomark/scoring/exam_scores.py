"""What a calibration's knowledge of its exam makes of responses: their relevance and marks."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pictomark.calibration.calibration import Calibration
from pictomark.calibration.decisions import logistic
from pictomark.encoders.lexicon import Lexicon
from pictomark.scoring.features import Features
from pictomark.scoring.wording import wording_of


class ExamScore(NamedTuple):
    relevance: float
    estimates: Mapping[str, float] = {}  # Of the examiners' marks, by column.


def exam_scores(
    calibration: Calibration, features: Sequence[Features], lexicon: Lexicon
) -> dict[int, ExamScore]:
    """For each scorable response, by its place."""
    scores = {at: each.scores for at, each in enumerate(features) if each.scores}
    raw = {at: each.score + each.gain for at, each in scores.items()}
    found = {at: ExamScore(calibration.relevance(score)) for at, score in raw.items()}
    exam, marker = calibration.exam, calibration.marker
    if not exam:
        return found

    pictures = {at: features[at].prompt.pictures.digest for at in scores}
    rows = [at for at in scores if calibration.knows(pictures[at])]
    numbers = np.array([exam.calibrated[pictures[at]] for at in rows], int)
    vectors = np.array([scores[at].vector for at in rows]).reshape(len(rows), len(exam.centre))
    log_odds = exam.log_odds(np.array([raw[at] for at in rows]), vectors, numbers)
    for at, its in zip(rows, log_odds.tolist(), strict=True):
        found[at] = found[at]._replace(relevance=logistic(its))
    if marker:
        rows = list(scores) if marker.reads_essays else rows
        wordings = [wording_of(features[at], lexicon, marker.reads_essays) for at in rows]
        estimates = marker.estimates(wordings, exam.centred(vectors), numbers)
        for at, marks in zip(rows, estimates, strict=True):
            found[at] = found[at]._replace(estimates=marks)
    return found
