"""How well two sets of marks agree, as in ETS's RSMTool, and the limits that it sets."""

from typing import NamedTuple

import numpy as np

from pictomark.calibration.arrays import Floats

LEAST_AGREEMENT = 0.70
MOST_BELOW_PEOPLE = 0.10
MOST_DIFFERENCE, MOST_GROUP_DIFFERENCE = 0.15, 0.10


class Agreement(NamedTuple):
    answers: int
    qwk: float
    r: float
    difference: float  # Of the means, in standard deviations of the first set.


def agreement(first: Floats, second: Floats) -> Agreement | None:
    """None where either set doesn't vary. QWK is in Haberman's (2019) form, for any scale."""
    if len(first) < 2 or not (np.ptp(first) and np.ptp(second)):
        return None
    (variance, covariance), (_, other_variance) = np.cov(first, second, bias=True)
    gap = second.mean() - first.mean()
    return Agreement(
        len(first),
        float(2 * covariance / (variance + other_variance + gap**2)),
        float(covariance / np.sqrt(variance * other_variance)),
        float(gap / np.sqrt(variance)),
    )


def standardised_gaps(first: Floats, second: Floats) -> Floats:
    """Their mean within a group is its difference of standardised means."""
    gaps: Floats = (second - second.mean()) / second.std() - (first - first.mean()) / first.std()
    return gaps
