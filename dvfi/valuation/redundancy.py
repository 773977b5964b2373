"""Without a target: how much of each feature the others give away."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from dvfi.data.table import Rows
from dvfi.valuation.bins import Binned
from dvfi.valuation.information import Floats, cross, measure
from dvfi.valuation.ranks import MAX_ROWS, Ranks
from dvfi.valuation.sample import evenly, steps_within_budget
from dvfi.valuation.spread import entropy

N_BINS = 16
JOINT_DOUBT = 3.0  # what several features give away only together is harder for a model to recover
TAIL_WEIGHT = 2.0


def redundancy(features: Sequence[Binned], order: Rows) -> pd.DataFrame:
    """`redundancy`, `redundant_with` and `novelty`, for features that vary.

    Features are taken in turn, the most novel first, and each is compared only with those before it. So of two near
    copies just the second is redundant, and whatever cut drops it keeps the first.
    """
    rows = evenly(order, MAX_ROWS)
    n_steps = min(len(features), steps_within_budget(len(features) * len(rows)))
    ranks = Ranks(features, rows, n_steps)
    bins = np.stack([binned.in_rows(rows, N_BINS) for binned in features])
    in_bins = np.array([entropy(np.bincount(row)) for row in bins]) * len(rows)
    bits = np.minimum([entropy(binned.counts) / np.log(2) for binned in features], 1)
    unpooled = np.array([binned.distinct <= N_BINS for binned in features]) & (in_bins > 0)

    by_one, by_all = np.ones(len(features)), np.ones(len(features))
    nearest, waiting = np.full(len(features), -1), np.ones(len(features), dtype=bool)
    for _ in range(n_steps):
        pivot = int(np.argmax(np.where(waiting, bits * np.minimum(by_one, by_all), -1)))
        waiting[pivot] = False
        left = np.where(ranks.ordered, np.maximum(1 - ranks.add(pivot) ** 2, 0), 1)
        if len(few := np.flatnonzero(waiting & unpooled)):
            tables = cross(bins[few], N_BINS + 1, bins[pivot].astype(np.intp), N_BINS + 1)
            told = measure(tables[:, None]).overall()
            theil = told.excess[:, 0] / np.maximum(in_bins[few] - told.chance[:, 0], 1e-9)
            left[few] = np.minimum(left[few], np.clip(1 - theil, 0, 1))
        closer = waiting & (left < by_one)
        by_one[closer], nearest[closer] = left[closer], pivot
        by_all = np.where(waiting, np.minimum(by_all, JOINT_DOUBT * ranks.unexplained()), by_all)

    left = np.minimum(by_one, by_all)
    names = np.array([*(binned.feature.name for binned in features), None])
    columns = {
        "redundancy": 1 - left,
        "redundant_with": names[np.where(by_one <= by_all, nearest, -1)],
        "novelty": _with_tail(bits * left),
    }
    return pd.DataFrame(columns, index=names[:-1])


def _with_tail(novelty: Floats) -> Floats:
    """Raise each value to the weighted share of the total that goes if it and all smaller ones are dropped.

    Each of 500 rare flags is nearly constant, but together they may be the whole table.
    """
    order = np.argsort(novelty, kind="stable")
    tail = np.cumsum(novelty[order])[np.argsort(order)] / novelty.sum()
    return np.maximum(novelty, np.minimum(TAIL_WEIGHT * tail, 1))
