"""What a feature tells about the target given another one, on a sample of the rows."""

import numpy as np
from numpy.typing import NDArray

from dvfi.data.table import Codes
from dvfi.valuation.bins import Bins
from dvfi.valuation.groups import DesignEffect
from dvfi.valuation.information import Information, cross, measure
from dvfi.valuation.sample import evenly

type Indices = NDArray[np.intp]

MAX_SUSPECTS = 64
MAX_SCREENED_PRODUCTS = 30_000_000_000
MIN_SCREENED_ROWS = 1_000
_MAX_TABLE_CELLS = 1 << 20
_SCREEN_BLOCK = 512


class Pairs:
    """Binned features of shape (features, rows), and the target of those rows."""

    def __init__(self, bins: Bins, y: Codes, groups: Codes | None) -> None:
        self.bins, self.y = bins, y.astype(np.intp)
        self.width, self.class_counts = int(bins.max()) + 1, np.bincount(y)
        effect = DesignEffect(groups, y)
        self.inflation = np.array([effect(row[effect.rows]) for row in bins])
        self.alone = self._within(np.arange(len(bins)), np.zeros_like(self.y), 1)
        self.cost = len(y) + 10 * self.width**2 * len(self.class_counts)  # of one pair, in rows counted

    def given(self, features: Indices, other: int) -> Information:
        """What each of `features` tells among rows that share a bin of `other`."""
        return self._within(features, self.bins[other].astype(np.intp), self.width)

    def suspects(self) -> list[tuple[int, int]]:
        """The pairs most likely to matter only together, found among all pairs by matrix products.

        With features centred, the product of an exclusive-or pair correlates with a class although neither one does.
        """
        n_features = len(self.bins)
        size = max(MIN_SCREENED_ROWS, MAX_SCREENED_PRODUCTS // (2 * n_features**2))
        rows = evenly(np.arange(len(self.y)), size)
        scores = self.bins[:, rows].astype(np.float32)
        scores -= scores.mean(1, keepdims=True)
        scores /= np.maximum(scores.std(1, keepdims=True), 1e-6)
        classes = [scores[:, self.y[rows] == label] for label in np.unique(self.y[rows])]
        partner, strength = np.zeros(n_features, dtype=np.intp), np.zeros(n_features)
        for start in range(0, n_features, _SCREEN_BLOCK):
            block = slice(start, start + _SCREEN_BLOCK)
            between, total = np.zeros((2, len(scores[block]), n_features), dtype=np.float32)
            for members in classes:
                sums = members[block] @ members.T
                between += sums**2 / members.shape[1]
                total += sums
            # The share of the product's sum of squares that lies between the classes.
            between = (between - total**2 / len(rows)) / (np.square(scores[block]) @ np.square(scores).T + 1)
            np.fill_diagonal(between[:, block], -1)
            partner[block], strength[block] = between.argmax(1), between.max(1)
        return [(int(f), int(partner[f])) for f in np.argsort(-strength, kind="stable")[:MAX_SUSPECTS]]

    def _within(self, features: Indices, strata: Indices, n_strata: int) -> Information:
        n_classes = len(self.class_counts)
        step = max(1, _MAX_TABLE_CELLS // (n_strata * self.width * n_classes))
        parts = []
        for start in range(0, len(features), step):
            block = features[start : start + step]
            tables = cross(self.bins[block], self.width, strata * n_classes + self.y, n_strata * n_classes)
            tables = tables.reshape(len(block), self.width, n_strata, n_classes).swapaxes(1, 2)
            parts.append(measure(tables, self.inflation[block]))
        return Information.join(parts)
