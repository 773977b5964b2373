"""Weighted F1 and log loss of many shuffles at once, from counts instead of a call per shuffle."""

import numpy as np
from numba import njit

from dvfi.importance.rows import Floats, Indices

SMALLEST = np.finfo(np.float64).eps  # Log loss counts a smaller probability as this, as scikit-learn does.
TIE = 1e-11  # A forest's votes often tie, and the order in which they were added must not pick the winner.


def judge(probabilities: Floats, truth: Indices) -> tuple[Indices, Floats]:
    """The predicted class and the log loss of each row, from probabilities of shape (classes, rows)."""
    predicted, likelihood = _read(np.ascontiguousarray(probabilities), truth)
    return predicted, -np.log(likelihood)


def weighted_f1(hits: Indices, predictions: Indices, support: Indices) -> Floats:
    """From counts whose last axis is the class: rows predicted rightly, rows predicted, and rows that have it."""
    return (2 * hits / np.maximum(predictions + support, 1) * support).sum(axis=-1) / support.sum()


@njit(cache=True, nogil=True)
def _read(probabilities: Floats, truth: Indices) -> tuple[Indices, Floats]:
    n_classes, n_rows = probabilities.shape
    predicted = np.empty(n_rows, dtype=np.intp)
    likelihood = np.empty(n_rows)
    for row in range(n_rows):
        best, highest = 0, probabilities[0, row]
        for k in range(1, n_classes):
            if probabilities[k, row] > highest + TIE:
                best, highest = k, probabilities[k, row]
        predicted[row] = best
        likelihood[row] = max(probabilities[truth[row], row], SMALLEST) if truth[row] < n_classes else SMALLEST
    return predicted, likelihood
