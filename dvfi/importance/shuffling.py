"""The effect of shuffling each column, with one prediction for each distinct mixed row."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

from dvfi.importance.mixing import Mixer
from dvfi.importance.rows import Floats, Indices
from dvfi.importance.scores import judge
from dvfi.threads import thread_map


@dataclass(frozen=True)
class Tally:
    """What each shuffle of each column changed, summed over rows."""

    hits: Indices  # (columns, shuffles, classes): rows rightly predicted as the class
    predictions: Indices  # (columns, shuffles, classes): rows predicted as the class
    loss: Floats  # (columns, shuffles)

    @classmethod
    def empty(cls, n_columns: int, n_shuffles: int, n_classes: int) -> "Tally":
        hits, predictions = np.zeros((2, n_columns, n_shuffles, n_classes), dtype=np.intp)
        return cls(hits, predictions, np.zeros((n_columns, n_shuffles)))


def shuffle_columns(mixer: Mixer, codes: NDArray[np.int32], truth: Indices, shuffles: Indices, threads: int) -> Tally:
    """In shuffle s, row i takes its cell from row `shuffles[i, s]`."""
    tally = Tally.empty(codes.shape[1], shuffles.shape[1], len(mixer.unmixed))
    predicted, loss = judge(mixer.unmixed, truth)

    def shuffle(column: int) -> None:
        rows, donors, case = _distinct_cases(np.ascontiguousarray(codes[:, column]), shuffles)
        now, rise = np.empty_like(rows), np.empty(len(rows))
        for start in range(0, len(rows), mixer.batch):
            part = slice(start, start + mixer.batch)
            now[part], rise[part] = judge(mixer.swap(column, rows[part], donors[part]), truth[rows[part]])
        rise -= loss[rows]
        _count(case, truth, predicted, now, rise, tally.hits[column], tally.predictions[column], tally.loss[column])

    thread_map(shuffle, range(codes.shape[1]), threads if mixer.thread_safe else 1)
    return tally


@njit(cache=True, nogil=True)
def _distinct_cases(codes: NDArray[np.int32], shuffles: Indices) -> tuple[Indices, Indices, Indices]:
    """Each distinct pair of a row and a new value, as a row and a donor; and each shuffle's pair, or -1 if unchanged.

    A flag has one other value, so ten shuffles of it need at most one prediction a row.
    """
    n_rows, n_shuffles = shuffles.shape
    rows, donors = np.empty(shuffles.size, dtype=np.intp), np.empty(shuffles.size, dtype=np.intp)
    case = np.empty((n_rows, n_shuffles), dtype=np.intp)
    latest = np.empty(n_rows, dtype=np.intp)  # The latest case of each value.
    for code in range(n_rows):
        latest[code] = -1
    count = 0
    for row in range(n_rows):
        first = count
        for shuffle in range(n_shuffles):
            donor = shuffles[row, shuffle]
            code = codes[donor]
            if code != codes[row] and latest[code] < first:
                rows[count], donors[count], latest[code] = row, donor, count
                count += 1
            case[row, shuffle] = -1 if code == codes[row] else latest[code]
    return rows[:count], donors[:count], case


@njit(cache=True, nogil=True)
def _count(
    case: Indices,
    truth: Indices,
    before: Indices,
    now: Indices,
    rise: Floats,
    hits: Indices,
    predictions: Indices,
    loss: Floats,
) -> None:
    for row in range(len(case)):
        for shuffle in range(case.shape[1]):
            if (index := case[row, shuffle]) < 0:
                continue
            loss[shuffle] += rise[index]
            if (new := now[index]) != (old := before[row]):
                predictions[shuffle, old] -= 1
                predictions[shuffle, new] += 1
                hits[shuffle, old] -= old == truth[row]
                hits[shuffle, new] += new == truth[row]
