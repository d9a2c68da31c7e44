"""The measures of a model on any labelled set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from scipy.stats import kendalltau

from pictomark.calibration.arrays import Floats
from pictomark.calibration.calibration import FILE_NAME, Calibration
from pictomark.calibration.measures import Measures, labelled_measures, paired_measures
from pictomark.encoders.devices import best_device
from pictomark.errors import InputError
from pictomark.evaluate.answer_sets import AnswerSet
from pictomark.formats.captions import read_captions, require_columns
from pictomark.formats.labels import labels_of, ratings_of
from pictomark.formats.responses import read_rows
from pictomark.scoring.model import Model
from pictomark.scoring.scorer import Scorer
from pictomark.scoring.second_reader import OFF, SecondReader
from pictomark.settings import ScoringSettings


@dataclass(frozen=True)
class LabelledSet:
    """With neither labels nor ratings, every answer is on topic."""

    path: Path
    pictures: Path
    where: Mapping[str, str] = field(default_factory=dict)
    label_column: str | None = None
    rating_columns: Sequence[str] = ()


@dataclass(frozen=True)
class Evaluation:
    model: str
    second_reader: str
    answers: int
    pictures: int
    made: Measures | None = None  # Off topic: the on-topic answers, with the other pictures.
    real: Measures | None = None  # Off topic: the answers labelled so.
    tau_c: float | None = None


def evaluate_model(settings: ScoringSettings, labelled: LabelledSet) -> Evaluation:
    """Doubt and tasks need a calibration. Without one, the first reader is measured alone."""
    if not (settings.calibration or (settings.model / FILE_NAME).exists()):
        return evaluate(Model(settings, best_device()), None, labelled)
    scorer = Scorer(settings)
    if scorer.second_reader:
        scorer.second_reader.shows_progress = True  # Made pairs put most answers in doubt.
    return evaluate(scorer.model, scorer.second_reader, labelled, scorer.calibration)


def evaluate(
    model: Model,
    second: SecondReader | None,
    labelled: LabelledSet,
    calibration: Calibration | None = None,
) -> Evaluation:
    path, label = labelled.path, labelled.label_column
    require_columns([path], labelled.where)
    if columns := [*filter(None, [label]), *labelled.rating_columns]:
        responses, rows = zip(*read_rows(path, labelled.where, columns), strict=True)
    else:
        responses, rows = tuple(read_captions(path, labelled.where)), ()
    # As floats, an empty cell is NaN.
    labels = np.array(labels_of(path, rows, label) if label else [], dtype=float)
    ratings = [ratings_of(path, rows, name) for name in labelled.rating_columns]

    answers = AnswerSet(model, responses, labelled.pictures, calibration)
    own, made, real, tau_c = answers.own(second), None, None, None
    on_topic = labels[answers.kept] == 1 if label else np.full(len(own), not columns)
    if on_topic.any() and len(answers.pictures) > 1:
        made = paired_measures(own[on_topic], answers.other(second)[on_topic])
    if label and on_topic.any() and (off_topic := labels[answers.kept] == 0).any():
        real = labelled_measures(own[on_topic], own[off_topic])
    if labelled.rating_columns:
        tau_c = kendall_tau_c(own, np.array(ratings, dtype=float).T[answers.kept])
    if not (made or real) and tau_c is None:
        raise InputError(
            f"{path} gives nothing to compare. It needs on-topic responses to two pictures, both "
            "on- and off-topic labels, or ratings that differ."
        )
    readers = model.version, second.version if second else OFF
    return Evaluation(*readers, len(own), len(answers.pictures), made, real, tau_c)


def kendall_tau_c(scores: Floats, ratings: Floats) -> float | None:
    """Over every single rating. `ratings` has a row for each score, and NaN for none."""
    rows, columns = np.isfinite(ratings).nonzero()
    pairs = scores[rows], ratings[rows, columns]
    if min(len(np.unique(side)) for side in pairs) < 2:
        return None
    return float(kendalltau(*pairs, variant="c").statistic)
