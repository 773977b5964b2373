"""SHAP values by walks from background rows to the explained row.

A walk takes the explained row's cells in a random order, and credits each column with the change in probability at
its step. The mean over orders and background rows is the interventional Shapley value. The credits of any one walk
add up to the difference between its ends, so the estimate adds up to the prediction however few the walks. Each order
is also walked in reverse, which cancels the error from all pairwise interactions, and each background row has orders
of its own, so that their errors average out.
"""

from itertools import pairwise

import numpy as np
from numba import njit
from numpy.typing import NDArray

from dvfi.importance.mixing import Walker, Walks
from dvfi.importance.rows import Floats, Indices
from dvfi.threads import thread_map


def sampled_shap(
    mixer: Walker, codes: NDArray[np.int32], n_rows: int, n_pairs: int, rng: np.random.RandomState, threads: int
) -> tuple[Floats, Floats]:
    """Values (rows, columns, classes) of the table's first `n_rows` against the rest of it, and their base values.

    Each row gets `n_pairs` pairs of walks: a multiple of the background rows, or else fewer, dealt out in turn.
    """
    n_background, n_columns, n_walks = len(codes) - n_rows, codes.shape[1], 2 * n_pairs
    forward = rng.random_sample((max(n_pairs, n_background), n_columns)).argsort(axis=1)
    orders = np.stack([forward, forward[:, ::-1]], axis=1).reshape(-1, n_columns)
    values, base = np.zeros((n_rows, n_columns, len(mixer.unmixed))), np.empty((n_rows, len(mixer.unmixed)))
    rows_per_task = max(1, 4 * mixer.batch // (n_walks * n_columns))

    def explain(first: int) -> None:
        last = min(first + rows_per_task, n_rows)
        target, walk = np.repeat(np.arange(first, last), n_walks), np.arange(first * n_walks, last * n_walks)
        source = n_rows + walk // 2 % n_background
        base[first:last] = mixer.unmixed.T[source].reshape(last - first, n_walks, -1).mean(axis=1)
        walks = Walks(source, target, np.zeros(len(walk) + 1, np.intp), np.empty(len(walk) * n_columns, np.intp))
        _plan(codes, orders, walk % len(orders), *walks)
        cuts = np.searchsorted(walks.bounds, np.arange(0, walks.bounds[-1], mixer.batch))
        for start, stop in pairwise([*cuts, len(walk)]):
            part = walks.part(start, stop)
            if len(part.columns):
                _credit(*part, mixer.walk(part), mixer.unmixed, values)

    thread_map(explain, range(0, n_rows, rows_per_task), threads if mixer.thread_safe else 1)
    values /= n_walks
    return values, base


@njit(cache=True, nogil=True)
def _plan(
    codes: NDArray[np.int32],
    orders: Indices,
    order: Indices,
    source: Indices,
    target: Indices,
    bounds: Indices,
    columns: Indices,
) -> None:
    """Fill in the bounds and columns of the walks. A column in which both ends agree gets no step."""
    step = 0
    for walk in range(len(source)):
        start, end, line = source[walk], target[walk], order[walk]
        for place in range(orders.shape[1]):
            column = orders[line, place]
            columns[step] = column
            step += codes[start, column] != codes[end, column]
        bounds[walk + 1] = step


@njit(cache=True, nogil=True)
def _credit(
    source: Indices, target: Indices, bounds: Indices, columns: Indices, along: Floats, unmixed: Floats, values: Floats
) -> None:
    """Add each step's change to its column. Both ends come from `unmixed`, so rounding on the way cancels."""
    for walk in range(len(source)):
        row, first, last = target[walk], bounds[walk], bounds[walk + 1] - 1
        if last < first:
            continue
        for k in range(len(unmixed)):
            before = unmixed[k, source[walk]]
            for step in range(first, last):
                values[row, columns[step], k] += along[k, step] - before
                before = along[k, step]
            values[row, columns[last], k] += unmixed[k, row] - before
