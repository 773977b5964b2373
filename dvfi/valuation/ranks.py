"""Rank correlation, and how much of a feature's ranks several others explain together."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dvfi.data.table import Rows
from dvfi.valuation.bins import Binned
from dvfi.valuation.information import Floats

MAX_ROWS = 5_000
ROWS_PER_REGRESSOR = 4


class Ranks:
    """A regression of every feature's ranks on those of the features added so far, by Cholesky's factorisation."""

    def __init__(self, features: Sequence[Binned], rows: Rows, max_added: int) -> None:
        self.ordered = np.array([binned.ordered for binned in features])
        self._ranks = np.stack([_unit_ranks(binned.feature.codes[rows]) for binned in features])
        self._basis = np.zeros((min(max_added, len(rows) // ROWS_PER_REGRESSOR), len(features)))
        self._residual, self._n_rows, self._n_added = np.ones(len(features)), len(rows), 0

    def add(self, feature: int) -> Floats:
        """Make a feature a regressor, and return Spearman's correlation of each feature with it."""
        correlation = (self._ranks @ self._ranks[feature]).astype(np.float64)
        basis, k = self._basis, self._n_added
        if k < len(basis) and self._residual[feature] > 1e-3:
            basis[k] = (correlation - basis[:k, feature] @ basis[:k]) / np.sqrt(self._residual[feature])
            self._residual = np.maximum(self._residual - basis[k] ** 2, 0)
            self._n_added += 1
        return correlation

    def unexplained(self) -> Floats:
        """1 - R², adjusted for the number of regressors. It is 1 for a feature with no order."""
        adjusted = self._residual * (self._n_rows - 1) / (self._n_rows - 1 - self._n_added)
        return np.where(self.ordered, np.minimum(adjusted, 1), 1)


def _unit_ranks(codes: NDArray[np.integer]) -> NDArray[np.float32]:
    """Centred mid-ranks of length 1, so that the product of two is Spearman's correlation."""
    _, inverse, counts = np.unique(codes, return_inverse=True, return_counts=True)
    ranks = (np.cumsum(counts) - counts / 2 - len(codes) / 2)[inverse]
    return (ranks / (np.linalg.norm(ranks) or 1)).astype(np.float32)
