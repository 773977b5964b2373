"""Without a target: how much of each feature the others give away."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dvfi.data.features import Feature
from dvfi.data.table import Kind, Rows
from dvfi.valuation.bins import bin_of_level
from dvfi.valuation.information import Floats, cross, measure
from dvfi.valuation.sample import evenly
from dvfi.valuation.spread import Counts, entropy

MAX_ROWS = 5_000
MAX_COMPARED_CELLS = 200_000_000
N_BINS = 16
ROWS_PER_REGRESSOR = 4
JOINT_DOUBT = 3.0  # what several features give away only together is harder for a model to recover
TAIL_WEIGHT = 2.0


def redundancy(features: Sequence[Feature], counts: Sequence[Counts], order: Rows) -> pd.DataFrame:
    """`redundancy`, `redundant_with` and `novelty`, for features that vary.

    Features are taken in turn, the most novel first, and each is compared only with those before it. So of two near
    copies just the second is redundant, and whatever cut drops it keeps the first.
    """
    rows = evenly(order, MAX_ROWS)
    codes = [feature.codes[rows] for feature in features]
    bins = np.stack([bin_of_level(f, count, N_BINS)[c] for f, count, c in zip(features, counts, codes, strict=True)])
    ranks = np.stack([_unit_ranks(c) for c in codes])
    in_bins = np.array([entropy(np.bincount(row)) for row in bins]) * len(rows)
    bits = np.minimum([entropy(count) / np.log(2) for count in counts], 1)
    distinct = np.array([np.count_nonzero(count) for count in counts])
    ordered = np.array([feature.kind is not Kind.CATEGORY for feature in features]) | (distinct <= 2)
    unpooled = distinct <= N_BINS

    n_steps = min(len(features), max(8, MAX_COMPARED_CELLS // bins.size))
    basis = np.zeros((min(n_steps, len(rows) // ROWS_PER_REGRESSOR), len(features)))
    by_one, by_all, residual = np.ones(len(features)), np.ones(len(features)), np.ones(len(features))
    nearest, waiting, n_basis = np.full(len(features), -1), np.ones(len(features), dtype=bool), 0
    for _ in range(n_steps):
        pivot = int(np.argmax(np.where(waiting, bits * np.minimum(by_one, by_all), -1)))
        waiting[pivot] = False
        correlation = (ranks @ ranks[pivot]).astype(np.float64)
        left = np.where(ordered, np.maximum(1 - correlation**2, 0), 1)
        if len(few := np.flatnonzero(waiting & unpooled & (in_bins > 0))):
            tables = cross(bins[few], N_BINS + 1, bins[pivot].astype(np.intp), N_BINS + 1)
            told = measure(tables[:, None]).overall()
            theil = told.excess[:, 0] / np.maximum(in_bins[few] - told.chance[:, 0], 1e-9)
            left[few] = np.minimum(left[few], np.clip(1 - theil, 0, 1))
        closer = waiting & (left < by_one)
        by_one[closer], nearest[closer] = left[closer], pivot
        # One step of Cholesky's factorisation leaves 1 - R² of each feature's ranks on those of the pivots.
        if n_basis < len(basis) and residual[pivot] > 1e-3:
            basis[n_basis] = (correlation - basis[:n_basis, pivot] @ basis[:n_basis]) / np.sqrt(residual[pivot])
            residual = np.maximum(residual - basis[n_basis] ** 2, 0)
            n_basis += 1
            adjusted = JOINT_DOUBT * residual * (len(rows) - 1) / (len(rows) - 1 - n_basis)
            by_all = np.where(waiting & ordered, np.minimum(by_all, adjusted), by_all)

    left = np.minimum(by_one, by_all)
    names = np.array([feature.name for feature in features] + [None])
    columns = {
        "redundancy": 1 - left,
        "redundant_with": names[np.where(by_one <= by_all, nearest, -1)],
        "novelty": _with_tail(bits * left),
    }
    return pd.DataFrame(columns, index=names[:-1])


def _unit_ranks(codes: NDArray[np.integer]) -> NDArray[np.float32]:
    """Centred mid-ranks of length 1, so that the product of two is Spearman's correlation."""
    _, inverse, counts = np.unique(codes, return_inverse=True, return_counts=True)
    ranks = (np.cumsum(counts) - counts / 2 - len(codes) / 2)[inverse]
    return (ranks / (np.linalg.norm(ranks) or 1)).astype(np.float32)


def _with_tail(novelty: Floats) -> Floats:
    """Raise each value to the weighted share of the total that goes if it and all smaller ones are dropped.

    Each of 500 rare flags is nearly constant, but together they may be the whole table.
    """
    order = np.argsort(novelty, kind="stable")
    tail = np.cumsum(novelty[order])[np.argsort(order)] / novelty.sum()
    return np.maximum(novelty, np.minimum(TAIL_WEIGHT * tail, 1))
