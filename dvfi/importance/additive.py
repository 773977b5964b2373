"""Mixed predictions of an additive model: a step changes one column's terms, and only the head is computed again."""

import numpy as np
from numba import njit

from dvfi.importance.heads import Additive
from dvfi.importance.mixing import Walks
from dvfi.importance.rows import Floats, Indices

SUMS_PER_BATCH = 2**17  # They stay in the processor's cache from the kernel to the head.


class AdditiveMixer:
    method = "additive first layer"
    thread_safe = True

    def __init__(self, model: Additive, inputs: Floats, owner: Indices, n_columns: int) -> None:
        self.head = model.head
        by_column = np.argsort(owner, kind="stable")
        self.spans = np.searchsorted(owner[by_column], np.arange(n_columns + 1))
        self.slopes, self.centres, self.scales = (
            np.ascontiguousarray(array[by_column], dtype=np.float64)
            for array in (model.slopes, model.centres, model.scales)
        )
        n_rows, n_linear, n_square = len(inputs), model.slopes.shape[1], model.scales.shape[1]
        self.batch = max(2**10, SUMS_PER_BATCH // max(8, n_linear + n_square))
        self.inputs = np.ascontiguousarray(inputs[:, by_column])
        self.linear = model.bias + self.inputs @ self.slopes
        self.squares = np.zeros((n_rows, 2, n_square))
        _add_squares(self.inputs, self.centres, self.scales, self.squares)
        self.unmixed = self.head(self.linear.T.copy(), self.squares.sum(axis=1).T.copy())

    def swap(self, column: int, rows: Indices, donors: Indices) -> Floats:
        return self.walk(Walks(rows, donors, np.arange(len(rows) + 1), np.full(len(rows), column)))

    def walk(self, walks: Walks) -> Floats:
        n_steps, n_linear, n_square = len(walks.columns), self.linear.shape[1], self.squares.shape[2]
        linear, squares = np.empty((n_steps, n_linear)), np.empty((n_square, n_steps))
        if n_linear:
            _walk_linear(*walks, self.inputs, self.spans, self.slopes, self.linear, np.empty(n_linear), linear)
        if n_square:
            sums = np.empty((2, n_square))
            _walk_squares(*walks, self.inputs, self.spans, self.centres, self.scales, self.squares, sums, squares)
        return self.head(linear.T, squares)


@njit(cache=True, nogil=True)
def _walk_linear(
    source: Indices,
    target: Indices,
    bounds: Indices,
    columns: Indices,
    inputs: Floats,
    spans: Indices,
    slopes: Floats,
    start: Floats,
    sums: Floats,
    along: Floats,
) -> None:
    for walk in range(len(source)):
        old, new = source[walk], target[walk]
        for h in range(len(sums)):
            sums[h] = start[old, h]
        for step in range(bounds[walk], bounds[walk + 1]):
            for i in range(spans[columns[step]], spans[columns[step] + 1]):
                change = inputs[new, i] - inputs[old, i]
                if change:
                    for h in range(len(sums)):
                        sums[h] += change * slopes[i, h]
            for h in range(len(sums)):
                along[step, h] = sums[h]


@njit(cache=True, nogil=True)
def _two_sum(total: float, error: float, term: float) -> tuple[float, float]:
    """Knuth's exact addition. Squares span many magnitudes, and taking out a huge one must leave the rest intact."""
    rounded = total + term
    taken = rounded - total
    return rounded, error + ((total - (rounded - taken)) + (term - taken))


@njit(cache=True, nogil=True)
def _add_squares(inputs: Floats, centres: Floats, scales: Floats, sums: Floats) -> None:
    for row in range(len(inputs)):
        for i in range(len(scales)):
            for h in range(scales.shape[1]):
                gap = inputs[row, i] - centres[i, h]
                sums[row, 0, h], sums[row, 1, h] = _two_sum(sums[row, 0, h], sums[row, 1, h], gap * gap * scales[i, h])


@njit(cache=True, nogil=True)
def _walk_squares(
    source: Indices,
    target: Indices,
    bounds: Indices,
    columns: Indices,
    inputs: Floats,
    spans: Indices,
    centres: Floats,
    scales: Floats,
    start: Floats,
    sums: Floats,
    along: Floats,
) -> None:
    for walk in range(len(source)):
        old, new = source[walk], target[walk]
        for h in range(len(along)):
            sums[0, h], sums[1, h] = start[old, 0, h], start[old, 1, h]
        for step in range(bounds[walk], bounds[walk + 1]):
            for i in range(spans[columns[step]], spans[columns[step] + 1]):
                was, now = inputs[old, i], inputs[new, i]
                for h in range(len(along) if was != now else 0):
                    lost, gained = was - centres[i, h], now - centres[i, h]
                    total, error = _two_sum(sums[0, h], sums[1, h], -(lost * lost * scales[i, h]))
                    sums[0, h], sums[1, h] = _two_sum(total, error, gained * gained * scales[i, h])
            for h in range(len(along)):
                along[h, step] = sums[0, h] + sums[1, h]
