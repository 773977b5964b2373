"""Rank correlation, and how much of a feature's ranks several others explain together."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dvfi.data.table import Rows
from dvfi.valuation.bins import Binned
from dvfi.valuation.information import Floats

MAX_ROWS = 5_000
ROWS_PER_REGRESSOR = 4
WIDEST_TIE = 0.25  # of the rows that do not have the commonest value


class Ranks:
    """A regression of every feature's ranks on those of the features added so far, by Cholesky's factorisation."""

    def __init__(self, features: Sequence[Binned], rows: Rows, max_added: int) -> None:
        self.ordered = np.array([binned.ordered for binned in features])
        self._ranks = np.stack([_unit_ranks(binned, rows) for binned in features])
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

    def correlation(self, others: NDArray[np.intp]) -> NDArray[np.float32]:
        """Of each feature with the one in its place in `others`."""
        return np.einsum("ij,ij->i", self._ranks, self._ranks[others])

    def unexplained(self) -> Floats:
        """1 - R², adjusted for the number of regressors. It is 1 for a feature with no order."""
        adjusted = self._residual * (self._n_rows - 1) / (self._n_rows - 1 - self._n_added)
        return np.where(self.ordered, np.minimum(adjusted, 1), 1)


def _unit_ranks(binned: Binned, rows: Rows) -> NDArray[np.float32]:
    """Centred mid-ranks of length 1, so that the product of two is Spearman's correlation.

    A very common value takes up few ranks. Otherwise two tests that are blank for the same 90% of patients would have a
    correlation of 0.99, whatever their results.
    """
    widths = np.minimum(binned.counts, WIDEST_TIE * (binned.counts.sum() - binned.counts.max()))
    ranks = (np.cumsum(widths) - widths / 2)[binned.of_level[binned.feature.codes[rows]]]
    ranks -= ranks.mean()
    return (ranks / (np.linalg.norm(ranks) or 1)).astype(np.float32)
