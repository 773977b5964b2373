"""One family of cuts: the boldest safe one, and how that choice does on datasets that had no part in it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dvfi.analysis.conformal import NO_CUT, calibrate, exceeds, leave_one_out, own_cuts

type Matrix = NDArray[np.float64]

CHOICE = ("cut", "cut_mild", "cut_bold", "certified")
OUTCOME = ("datasets", "share_dropped", "harmed", "mean_loss", "worst_loss")


@dataclass(frozen=True, eq=False)
class SafeCut:
    """A fit. Where no cut is safe, the cut is NaN, and nothing is dropped or lost.

    Attributes:
        summary: The cut and its interval, and the outcome of leaving each dataset out in turn.
        own: Each dataset's own boldest safe cut.
        held_out: For each dataset, the position of the cut that the others choose, or `NO_CUT`.
    """

    summary: dict[str, Any]
    own: NDArray[np.float64]
    held_out: NDArray[np.intp]


def safe_cut(cuts: NDArray[np.float64], dropped: Matrix, losses: Matrix, *, tolerance: float, risk: float) -> SafeCut:
    """`dropped` and `losses` have a row a dataset and a column for each of `cuts`, mildest first."""
    own = own_cuts(losses, tolerance=tolerance)
    # A cut beyond all the data is safe only because it is idle, so one counts once it drops something without harm.
    useful = ((dropped > 0) & (np.arange(len(cuts)) <= own[:, None])).any(axis=0)
    first = useful.argmax() if useful.any() else len(cuts)

    def places(*choices: int | None) -> NDArray[np.intp]:
        return np.array([NO_CUT if choice is None or choice < first else choice for choice in choices], dtype=np.intp)

    fit = calibrate(losses, tolerance=tolerance, risk=risk)
    held_out = places(*leave_one_out(losses, tolerance=tolerance, risk=risk))
    values = np.append(cuts, np.nan)  # `NO_CUT` points here
    cut, mild, bold = values[places(fit.index, *fit.interval)]
    summary = {"cut": cut, "cut_mild": mild, "cut_bold": bold, "certified": fit.certified}
    summary |= outcome(at(dropped, held_out), at(losses, held_out), tolerance)
    if len(own) == 1:  # there are no others to fit on
        summary |= dict.fromkeys(summary.keys() - {"cut", "certified", "datasets"}, np.nan)
    return SafeCut(summary, values[places(*own)], held_out)


def at(matrix: Matrix, places: NDArray[np.intp]) -> NDArray[np.float64]:
    """Each row's value at its own place, or 0 at `NO_CUT`."""
    return np.where(places == NO_CUT, 0.0, matrix[np.arange(len(matrix)), places])


def outcome(dropped: NDArray[np.float64], losses: NDArray[np.float64], tolerance: float) -> dict[str, Any]:
    """What a rule does to some datasets, from what it does to each."""
    return {
        "datasets": len(losses),
        "share_dropped": dropped.mean(),
        "harmed": int(exceeds(losses, tolerance).sum()),
        "mean_loss": losses.mean(),
        "worst_loss": losses.max(),
    }
