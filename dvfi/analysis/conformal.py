"""Conformal risk control over datasets: the boldest cut that is safe on a dataset not yet seen.

Every function takes `losses`, a row a dataset and a column a cut, mildest first. A dataset fails a cut if it loses more
than the tolerance at that cut or a milder one, which makes failure monotone in the cut. A NaN loss is a failure.

With `n` exchangeable datasets, the boldest cut whose `k` failures satisfy `(k + 1) / (n + 1) <= risk` fails a new
dataset with probability at most `risk`. Cuts are returned as column numbers.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dvfi.errors import InputError

NO_CUT = -1
RESAMPLES = 1000
_MIDDLE = (0.05, 0.95)
_ROUNDING = 1e-9  # 0.1 * 10 must count as 1.


@dataclass(frozen=True)
class Calibration:
    """The boldest safe cut, and how far to trust it.

    Attributes:
        index: The cut's column, or None if not even the mildest is safe.
        certified: Whether there were `needed` datasets or more. If not, the cut is the boldest that none of them fails.
        failures: The datasets that fail the cut.
        interval: The middle 90% of the cuts chosen on bootstrap resamples of the datasets, mildest first.
    """

    index: int | None
    certified: bool
    datasets: int
    needed: int
    failures: int
    interval: tuple[int | None, int | None]


def calibrate(losses: ArrayLike, *, tolerance: float, risk: float = 0.1) -> Calibration:
    """Choose the boldest safe cut."""
    own = np.sort(own_cuts(losses, tolerance=tolerance))
    n, needed = len(own), datasets_needed(risk)
    if n == 0:
        return Calibration(None, False, 0, needed, 0, (None, None))
    allowed = _failures_allowed(n, risk)
    resamples = np.sort(_resamples(own), axis=1)[:, allowed]
    mild, bold = np.quantile(resamples, _MIDDLE, method="inverted_cdf")
    failures = int((own < own[allowed]).sum())
    return Calibration(_index(own[allowed]), n >= needed, n, needed, failures, (_index(mild), _index(bold)))


def datasets_needed(risk: float) -> int:
    """The fewest datasets that can certify a cut: nine for a risk of 10%."""
    if not 0 < risk < 1:
        raise InputError(f"The risk must be between 0 and 1, not {risk}. Try 0.1.")
    return max(1, math.ceil(1 / risk - 1 - _ROUNDING))


def own_cuts(losses: ArrayLike, *, tolerance: float) -> NDArray[np.intp]:
    """Each dataset's own boldest safe cut, or `NO_CUT`."""
    return np.logical_and.accumulate(~exceeds(losses, tolerance), axis=1).sum(axis=1) - 1


def exceeds(losses: ArrayLike, tolerance: float) -> NDArray[np.bool_]:
    return ~(np.asarray(losses, dtype=float) <= tolerance + _ROUNDING)


def mean_interval(values: ArrayLike) -> tuple[float, float]:
    """The middle 90% of the means of bootstrap resamples of the datasets. One dataset gives no interval."""
    ordered = np.sort(np.asarray(values, dtype=float))
    if len(ordered) < 2:
        return math.nan, math.nan
    low, high = np.quantile(_resamples(ordered).mean(axis=1), _MIDDLE)
    return float(low), float(high)


def leave_one_out(losses: ArrayLike, *, tolerance: float, risk: float = 0.1) -> list[int | None]:
    """For each dataset, the cut that the others choose. With no others, there is none."""
    own = own_cuts(losses, tolerance=tolerance)
    if len(own) < 2:
        return [None] * len(own)
    allowed = _failures_allowed(len(own) - 1, risk)
    cut, next_cut = np.sort(own)[allowed : allowed + 2]
    # Taking out a dataset at or below an order statistic moves that statistic up by one place.
    return [_index(choice) for choice in np.where(own <= cut, next_cut, cut)]


def _resamples(values: NDArray[Any]) -> NDArray[Any]:
    return values[_draws(len(values))]


@lru_cache(maxsize=16)
def _draws(n: int) -> NDArray[np.int64]:
    return np.random.default_rng(0).integers(n, size=(RESAMPLES, n))


def _failures_allowed(n: int, risk: float) -> int:
    return int(np.clip(math.floor(risk * (n + 1) - 1 + _ROUNDING), 0, n - 1))


def _index(cut: np.integer) -> int | None:
    return None if cut == NO_CUT else int(cut)
