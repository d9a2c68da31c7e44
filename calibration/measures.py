"""How well scores tell on topic from off. `other` has a row of off-topic scores for each answer."""

from typing import NamedTuple

import numpy as np
from sklearn.metrics import average_precision_score

from pictomark.calibration.arrays import Floats

TOP = 50
DRAWS = 20


class Measures(NamedTuple):
    """The paper's five, and ours. Off topic is the class to be found."""

    accuracy: float
    average_precision: float
    precision_at_50: float
    missed_at_1: float
    positive: float  # The mean raw score of on-topic pairs.
    negative: float


def paired_measures(own: Floats, other: Floats) -> Measures:
    """Precision is on balanced sets, of one other picture for each answer, over several draws."""
    rng, rows = np.random.default_rng(0), np.arange(len(own))
    draws = [other[rows, rng.integers(other.shape[1], size=len(own))] for _ in range(DRAWS)]
    average, at_top = np.mean([_precisions(own, drawn) for drawn in draws], axis=0)
    return _measures(pairwise_accuracy(own, other), (float(average), float(at_top)), own, other)


def labelled_measures(on_topic: Floats, off_topic: Floats) -> Measures:
    """Accuracy is how often an on-topic answer outscores an off-topic one."""
    accuracy = np.searchsorted(np.sort(off_topic), on_topic).mean() / len(off_topic)
    return _measures(float(accuracy), _precisions(on_topic, off_topic), on_topic, off_topic)


def pairwise_accuracy(own: Floats, other: Floats) -> float:
    """How often an answer scores higher with its own picture than with another."""
    return float((own[:, None] > other).mean())


def missed_at(own: Floats, other: Floats, false_flags: float) -> float:
    """The share of off-topic pairs that pass the threshold flagging that share of on-topic ones."""
    return float((other >= np.quantile(own, false_flags)).mean())


def _measures(
    accuracy: float, precisions: tuple[float, float], on: Floats, off: Floats
) -> Measures:
    means = float(on.mean()), float(off.mean())
    return Measures(accuracy, *precisions, missed_at(on, off, 0.01), *means)


def _precisions(on_topic: Floats, off_topic: Floats) -> tuple[float, float]:
    scores = np.concatenate([on_topic, off_topic])
    is_off = np.arange(len(scores)) >= len(on_topic)
    lowest = scores.argsort(kind="stable")[: min(TOP, len(off_topic))]
    return float(average_precision_score(is_off, -scores)), float(is_off[lowest].mean())
