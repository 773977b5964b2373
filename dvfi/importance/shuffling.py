"""The effect of shuffling each column, with one prediction for each distinct mixed row."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from dvfi.importance.mixing import Mixer
from dvfi.importance.rows import Floats, Indices
from dvfi.threads import thread_map
from dvfi.training.scores import SMALLEST_PROBABILITY, confusion, label_scores

TIE = 1e-11  # A forest's votes often tie, and the order in which they were added must not pick the winner.


def shuffle_columns(
    mixer: Mixer, codes: NDArray[np.int32], truth: Indices, shuffles: Indices, threads: int
) -> tuple[Floats, Floats]:
    """The fall in weighted F1 and the rise in log loss, each of shape (columns, shuffles).

    In shuffle s, row i takes its cell from row `shuffles[i, s]`. `truth` may hold one class more than the model has.
    """
    n_rows, n_shuffles = shuffles.shape
    predicted, loss = _judge(mixer.unmixed, truth)
    counts = confusion(truth, predicted, len(mixer.unmixed) + 1)
    f1 = label_scores(counts)["f1_weighted"]
    falls, rises = np.zeros((2, codes.shape[1], n_shuffles))

    def shuffle(column: int) -> None:
        case, (rows, donors) = np.empty_like(shuffles), np.empty((2, shuffles.size), dtype=np.intp)
        n_cases = _distinct_cases(codes[:, column].copy(), shuffles, np.full(n_rows, -1), case, rows, donors)
        now, rise = np.empty(n_cases, dtype=np.intp), np.empty(n_cases)
        for start in range(0, n_cases, mixer.batch):
            part = slice(start, min(start + mixer.batch, n_cases))
            now[part], rise[part] = _judge(mixer.swap(column, rows[part], donors[part]), truth[rows[part]])
        rise -= loss[rows[:n_cases]]
        changes = np.zeros((n_shuffles, *counts.shape), dtype=np.intp)
        _count(case, truth, predicted, now, rise, changes, rises[column])
        for index in np.flatnonzero(changes.any(axis=(1, 2))):
            falls[column, index] = f1 - label_scores(counts + changes[index])["f1_weighted"]

    thread_map(shuffle, range(codes.shape[1]), threads if mixer.thread_safe else 1)
    return falls, rises / n_rows


def _judge(probabilities: Floats, truth: Indices) -> tuple[Indices, Floats]:
    """The predicted class and the log loss of each row."""
    predicted = (probabilities >= probabilities.max(axis=0) - TIE).argmax(axis=0)
    known = truth < len(probabilities)
    likelihood = known * probabilities[known * truth, np.arange(len(truth))]
    return predicted, -np.log(np.fmax(likelihood, SMALLEST_PROBABILITY))


@njit(cache=True, nogil=True)
def _distinct_cases(
    codes: NDArray[np.int32], shuffles: Indices, latest: Indices, case: Indices, rows: Indices, donors: Indices
) -> int:
    """List each distinct pair of a row and a new value, as a row and a donor, and return how many there are.

    `case` gets each shuffle's pair, or -1 if the value is unchanged, and `latest` each value's latest pair. A flag has
    one other value, so ten shuffles of it need at most one prediction a row.
    """
    count = 0
    for row in range(len(shuffles)):
        first = count
        for shuffle in range(shuffles.shape[1]):
            donor = shuffles[row, shuffle]
            code = codes[donor]
            if code != codes[row] and latest[code] < first:
                rows[count], donors[count], latest[code] = row, donor, count
                count += 1
            case[row, shuffle] = -1 if code == codes[row] else latest[code]
    return count


@njit(cache=True, nogil=True)
def _count(
    case: Indices, truth: Indices, before: Indices, now: Indices, rise: Floats, changes: Indices, loss: Floats
) -> None:
    """Add up each shuffle's changes to the confusion count and to the log loss."""
    for row in range(len(case)):
        for shuffle in range(case.shape[1]):
            index = case[row, shuffle]
            if index >= 0:
                loss[shuffle] += rise[index]
                changes[shuffle, truth[row], before[row]] -= 1
                changes[shuffle, truth[row], now[index]] += 1
