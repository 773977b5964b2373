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

from dvfi.importance.mixing import Mixer, Walks
from dvfi.importance.rows import Floats, Indices
from dvfi.threads import thread_map


def sampled_shap(
    mixer: Mixer, codes: NDArray[np.int32], n_rows: int, n_permutations: int, rng: np.random.RandomState, threads: int
) -> tuple[Floats, Floats]:
    """Values (rows, columns, classes) of the table's first `n_rows` against the rest of it, and the base values."""
    n_background, n_columns = len(codes) - n_rows, codes.shape[1]
    forward = rng.random_sample((n_background * n_permutations, n_columns)).argsort(axis=1)
    orders = np.stack([forward, forward[:, ::-1]], axis=1).reshape(-1, n_columns)
    sources = np.repeat(n_rows + np.arange(n_background), 2 * n_permutations)
    values = np.zeros((n_rows, n_columns, len(mixer.unmixed)))
    rows_per_task = max(1, 4 * mixer.batch // orders.size)

    def explain(first: int) -> None:
        targets = np.arange(first, min(first + rows_per_task, n_rows))
        source, target = np.tile(sources, len(targets)), np.repeat(targets, len(orders))
        walks = Walks(source, target, *_plan(codes, source, target, orders))
        cuts = np.searchsorted(walks.bounds, np.arange(0, len(walks.columns), mixer.batch))
        for start, stop in pairwise([*cuts, len(source)]):
            part = walks.part(start, stop)
            if len(part.columns):
                along = np.asarray(mixer.walk(part), dtype=np.float64)
                _credit(part.source, part.target, part.bounds, part.columns, along, mixer.unmixed, values)

    thread_map(explain, range(0, n_rows, rows_per_task), threads if mixer.thread_safe else 1)
    values /= len(orders)
    return values, mixer.unmixed[:, n_rows:].mean(axis=1)


@njit(cache=True, nogil=True)
def _plan(codes: NDArray[np.int32], source: Indices, target: Indices, orders: Indices) -> tuple[Indices, Indices]:
    """The bounds and columns of the walks. A column in which both ends agree changes nothing, and gets no step."""
    bounds = np.empty(len(source) + 1, dtype=np.intp)
    columns = np.empty(len(source) * orders.shape[1], dtype=np.intp)
    bounds[0] = step = 0
    for walk in range(len(source)):
        start, end = codes[source[walk]], codes[target[walk]]
        for column in orders[walk % len(orders)]:
            columns[step] = column
            step += start[column] != end[column]
        bounds[walk + 1] = step
    return bounds, columns[:step]


@njit(cache=True, nogil=True)
def _credit(
    source: Indices, target: Indices, bounds: Indices, columns: Indices, along: Floats, unmixed: Floats, values: Floats
) -> None:
    """Add each step's change to its column. Both ends come from `unmixed`, so rounding on the way cancels."""
    for walk in range(len(source)):
        first, last = bounds[walk], bounds[walk + 1] - 1
        if last < first:
            continue
        credits = values[target[walk]]
        for k in range(len(unmixed)):
            before = unmixed[k, source[walk]]
            for step in range(first, last):
                credits[columns[step], k] += along[k, step] - before
                before = along[k, step]
            credits[columns[last], k] += unmixed[k, target[walk]] - before
