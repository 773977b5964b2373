"""Levels pooled into a few bins of about equal weight, so that tables of counts stay well filled."""

import numpy as np
from numpy.typing import NDArray

from dvfi.data.features import Feature
from dvfi.valuation.spread import Counts

Bins = NDArray[np.uint8]


def bin_of_level(feature: Feature, counts: Counts, n_bins: int) -> Bins:
    """Each level's bin, from 0 to `n_bins`, which is at most 255. Missing cells have the last bin to themselves.

    Levels stay apart if they are few enough. Otherwise neighbours share a bin, and a very common level, such as the
    zero of an amount, weighs as one bin so that the other bins are left for the other levels.
    """
    weights = counts.astype(np.float64)
    if feature.missing is not None:
        weights[feature.missing] = 0
    if np.count_nonzero(weights) <= n_bins:
        bins = np.maximum(np.cumsum(weights > 0) - 1, 0)
    else:
        while weights.max() > 1.05 * (cap := weights.sum() / n_bins):
            np.minimum(weights, cap, out=weights)
        bins = np.minimum((np.cumsum(weights) - weights / 2) / cap, n_bins - 1)
    pooled = bins.astype(np.uint8)
    if feature.missing is not None:
        pooled[feature.missing] = n_bins
    return pooled


def coarse_bin_count(n_rows: int) -> int:
    """Bins for tables of two features: 4 for 300 rows, 6 for 4,000, 8 for 20,000. Even, so the median is an edge."""
    return 2 * max(2, round(n_rows**0.2 / 1.8))


def fine_bin_count(n_rows: int) -> int:
    """Bins for a feature on its own: about 20 rows each."""
    return int(np.clip(n_rows // 20, 8, 255))
