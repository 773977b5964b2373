"""Metrics of one feature's values, computed from the number of rows at each level."""

import math

import numpy as np
from numpy.typing import NDArray

from dvfi.data.features import Feature
from dvfi.data.table import Kind

Counts = NDArray[np.intp]

ZERO_MEAN = 1e-9  # in standard deviations


def spread(feature: Feature, counts: Counts, ddof: int) -> dict[str, float]:
    """Every metric that needs one feature and no target."""
    used = counts[counts > 0]
    missing = 0 if feature.missing is None else int(counts[feature.missing])
    return {
        "distinct": len(used),
        "variability": variability(used),
        "cov": cov(feature.levels, counts, ddof),
        "entropy": entropy(used) / math.log(len(used)) if len(used) > 1 else 0.0,
        "top_share": used.max() / used.sum(),
        "missing_share": missing / used.sum(),
        "identifier_likeness": identifier_likeness(feature, counts),
    }


def variability(counts: Counts) -> float:
    """Distinct values per row: near 0 for a flag, 1 for an identifier."""
    return np.count_nonzero(counts) / counts.sum()


def cov(levels: NDArray[np.float64], counts: Counts, ddof: int) -> float:
    """Standard deviation over mean, with its sign, of the finite values: 0 for a constant, infinite at a mean of 0."""
    present = (counts > 0) & np.isfinite(levels)
    values, weights = levels[present], counts[present]
    if len(values) < 2:
        return 0.0
    # The ratio has no scale, and a power of two removes the scale exactly, so squares cannot overflow.
    values = np.ldexp(values, -math.frexp(np.abs(values).max())[1])
    rows = weights.sum()
    mean = (values * weights).sum() / rows
    deviation = math.sqrt((np.square(values - mean) * weights).sum() / (rows - ddof))
    return math.inf if abs(mean) <= ZERO_MEAN * deviation else float(deviation / mean)


def entropy(counts: Counts) -> float:
    """Shannon's entropy, in nats."""
    shares = counts[counts > 0] / counts.sum()
    return float(-(shares * np.log(shares)).sum())


def identifier_likeness(feature: Feature, counts: Counts) -> float:
    """The share of rows with a value of their own, times, for numbers, how evenly the values are spaced.

    Row numbers and codes score 1. A precise measurement is as unique, but its gaps are uneven, so it scores near 0.
    """
    if feature.kind is Kind.IDENTIFIER:
        return 1.0
    unique = np.count_nonzero(counts == 1) / counts.sum()
    if feature.kind is not Kind.NUMBER:
        return float(unique)
    values = feature.levels[(counts > 0) & np.isfinite(feature.levels)]
    if len(values) < 3:
        return 0.0
    gaps = np.diff(values / 4)  # a quarter, so that no gap overflows
    return float(unique * np.mean(gaps <= 1.5 * gaps.min()))
