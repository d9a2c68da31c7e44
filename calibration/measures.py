"""How well scores tell on topic from off. `scores` has a row per answer, a column per picture."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Integers = NDArray[np.integer]


def own_and_other(scores: Floats, owners: Integers) -> tuple[Floats, Floats]:
    """Each answer's score with its own picture, and its scores with every other picture."""
    own = np.arange(scores.shape[1]) == owners[:, None]
    return scores[own], scores[~own].reshape(len(scores), -1)


def pairwise_accuracy(own: Floats, other: Floats) -> float:
    """How often an answer scores higher with its own picture than with another."""
    return float((own[:, None] > other).mean())


def missed_at(own: Floats, other: Floats, false_flags: float) -> float:
    """The share of off-topic pairs that pass the threshold flagging that share of on-topic ones."""
    return float((other >= np.quantile(own, false_flags)).mean())
