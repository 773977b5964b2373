"""Levels pooled into bins of about equal weight, so that tables of counts stay well filled."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from dvfi.data.features import Feature
from dvfi.data.table import Kind, Rows
from dvfi.valuation.spread import Counts

type Bins = NDArray[np.uint8]

MAX_BINS = 240  # divides evenly into each coarser number of bins


@dataclass(frozen=True, eq=False)
class Binned:
    """A feature in its finest bins, from which all coarser ones are pooled. The last bin is for missing cells."""

    feature: Feature
    of_level: Bins
    counts: Counts  # of each bin
    distinct: int  # levels in use

    @classmethod
    def of(cls, feature: Feature, counts: Counts) -> Self:
        of_level = _pool(counts, feature.missing, MAX_BINS)
        in_bins = np.zeros(MAX_BINS + 1, dtype=np.intp)
        runs = np.flatnonzero(np.append(True, of_level[1:] != of_level[:-1]))
        np.add.at(in_bins, of_level[runs], np.add.reduceat(counts, runs))
        return cls(feature, of_level, in_bins, int(np.count_nonzero(counts)))

    @property
    def ordered(self) -> bool:
        """Whether ranks mean anything. A category's come from its spelling."""
        return self.feature.kind is not Kind.CATEGORY or self.distinct <= 2

    def pooled(self, n_bins: int) -> Bins:
        """For each of the finest bins, its place among `n_bins`."""
        return _pool(self.counts, MAX_BINS, n_bins)

    def in_rows(self, rows: Rows, n_bins: int) -> Bins:
        return self.pooled(n_bins).take(self.of_level.take(self.feature.codes.take(rows)))


def _pool(counts: Counts, missing: int | None, n_bins: int) -> Bins:
    """Each level's bin, from 0 to `n_bins`. Missing cells have the last bin to themselves.

    Levels stay apart if they are few enough. Otherwise neighbours share a bin, and a very common level, such as the
    zero of an amount, weighs as one bin so that the other bins are left for the other levels.
    """
    weights = counts.astype(np.float64)
    if missing is not None:
        weights[missing] = 0
    if np.count_nonzero(weights > 0) <= n_bins:
        bins = np.maximum(np.cumsum(weights > 0) - 1, 0).astype(np.uint8)
    else:
        while weights.max() > 1.05 * (cap := weights.sum() / n_bins):
            np.minimum(weights, cap, out=weights)
        edges = np.searchsorted(np.cumsum(weights) - weights / 2, cap * np.arange(1, n_bins))
        bins = np.repeat(np.arange(n_bins, dtype=np.uint8), np.diff(edges, prepend=0, append=len(weights)))
    if missing is not None:
        bins[missing] = n_bins
    return bins


def coarse_bin_count(n_rows: int) -> int:
    """Bins for tables of two features: 4 for 300 rows, 6 for 4,000, 8 for 20,000. Even, so the median is an edge."""
    return 2 * max(2, round(n_rows**0.2 / 1.8))


def fine_bin_count(n_rows: float) -> int:
    """Bins for a feature on its own: about 20 independent rows each."""
    return int(np.clip(n_rows // 20, 8, MAX_BINS))
