"""Metrics of one feature's values, computed from the number of rows at each level."""

import math

import numpy as np
from numpy.typing import NDArray

from dvfi.data.features import Feature
from dvfi.data.table import Kind

type Counts = NDArray[np.intp]

ZERO_MEAN = 1e-9  # in standard deviations


def spread(feature: Feature, counts: Counts, ddof: int) -> dict[str, float]:
    """Every metric that needs one feature and no target."""
    rows, distinct = len(feature.codes), int(np.count_nonzero(counts))
    finite = (counts > 0) & np.isfinite(feature.levels)
    values = _rescaled(feature.levels[finite])
    return {
        "distinct": distinct,
        "variability": distinct / rows,
        "cov": cov(values, counts[finite], ddof),
        "entropy": entropy(counts) / math.log(distinct) if distinct > 1 else 0.0,
        "top_share": counts.max() / rows,
        "missing_share": 0 if feature.missing is None else counts[feature.missing] / rows,
        "identifier_likeness": identifier_likeness(feature.kind, values, np.count_nonzero(counts == 1) / rows),
    }


def cov(values: NDArray[np.float64], counts: Counts, ddof: int) -> float:
    """Standard deviation over mean, with its sign: 0 for a constant, and infinite at a mean of 0."""
    if len(values) < 2:
        return 0.0
    rows = counts.sum()
    mean = (values * counts).sum() / rows
    deviation = math.sqrt(((values - mean) ** 2 * counts).sum() / (rows - ddof))
    return math.inf if abs(mean) <= ZERO_MEAN * deviation else float(deviation / mean)


def entropy(counts: Counts) -> float:
    """Shannon's entropy, in nats. Values seen once share one logarithm, since a measurement has little else."""
    rows, repeated = counts.sum(), counts[counts > 1]
    return float(((repeated * np.log(rows / repeated)).sum() + (rows - repeated.sum()) * math.log(rows)) / rows)


def identifier_likeness(kind: Kind, values: NDArray[np.float64], unique_share: float) -> float:
    """The share of rows with a value of their own, times, for numbers, how evenly the sorted values are spaced.

    Row numbers and codes score 1. A precise measurement is as unique, but its gaps are uneven, so it scores near 0.
    """
    if kind is not Kind.NUMBER:
        return 1.0 if kind is Kind.IDENTIFIER else unique_share
    if len(values) < 3:
        return 0.0
    gaps = np.diff(values)
    return float(unique_share * np.count_nonzero(gaps <= 1.5 * gaps.min()) / len(gaps))


def _rescaled(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Sorted values times a power of two, which is exact, so that no square overflows or vanishes."""
    exponent = math.frexp(max(-values[0], values[-1]))[1] if len(values) else 0
    return np.ldexp(values, -exponent) if abs(exponent) > 100 else values
