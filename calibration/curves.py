"""Fitting probabilities."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from pictomark.calibration.arrays import Floats

NEGLIGIBLE = 1e-7


def fit_curve(
    yes: Sequence[Floats],
    no: Sequence[Floats],
    shares: Sequence[float],
    penalty: Sequence[float] | None = None,
) -> tuple[Floats, float]:
    """A logistic curve's weights and intercept, from groups of rows that each have a share.

    `penalty` keeps the weights small, in proportion to each column's entry.
    """
    sizes = np.array([len(group) for group in (*yes, *no)])
    rows = np.concatenate([*yes, *no], dtype=np.float64).reshape(sizes.sum(), -1)
    mean = rows.mean(axis=0)
    spread = np.sqrt(penalty or NEGLIGIBLE * rows.var(axis=0).clip(min=1e-6))
    curve = LogisticRegression(C=1, solver="newton-cholesky", tol=1e-8).fit(
        (rows - mean) / spread,
        np.repeat(np.arange(len(sizes)) < len(yes), sizes),
        sample_weight=np.repeat(np.divide(shares, sizes.clip(min=1)), sizes),
    )
    weights = curve.coef_[0] / spread
    return weights, float(curve.intercept_[0] - weights @ mean)
