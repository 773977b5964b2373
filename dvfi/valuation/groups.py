"""How much less rows are worth when they come in groups, such as the visits of one patient."""

import numpy as np

from dvfi.data.table import Codes, Rows
from dvfi.valuation.bins import Bins

MAX_ROWS = 50_000
MIN_GROUPS = 200


class DesignEffect:
    """The factor by which groups inflate chance association between a feature and the target (Kish; Rao and Scott).

    It is 1 + (m - 1) k_x k_y, where m is the size of the average row's group, and k is how much more often two rows of
    one group agree than any two rows do. So it is 1 if either varies freely in a group, and m if both are fixed in it.
    A row with no group is a group of one. In a tall table k comes from the `rows` of every few groups.
    """

    def __init__(self, groups: Codes | None, y: Codes) -> None:
        self.rows: Rows = np.empty(0, dtype=np.intp)
        self._weight = 0.0
        if groups is None:
            return
        sizes = np.bincount(groups[groups >= 0])
        shared = np.flatnonzero(sizes > 1)
        if not len(shared):
            return
        chosen = shared[:: max(1, min(sizes[shared].sum() // MAX_ROWS, len(shared) // MIN_GROUPS))]
        self.rows = np.flatnonzero(np.isin(groups, chosen))
        self._groups, self._pairs = groups[self.rows].astype(np.int64), _pairs(sizes[chosen])
        self._weight = _pairs(sizes) / len(y) * self._agreement(y[self.rows])

    def __call__(self, bins: Bins) -> float:
        """The factor for a feature, given its bins in `rows`."""
        return 1 + self._weight * self._agreement(bins) if self._weight else 1.0

    def _agreement(self, codes: Codes | Bins) -> float:
        counts = np.bincount(codes)
        anywhere = _pairs(counts) / (len(codes) * (len(codes) - 1))
        within = _pairs(np.unique_counts(self._groups * len(counts) + codes).counts) / self._pairs
        return max(0.0, (within - anywhere) / (1 - anywhere)) if anywhere < 1 else 0.0


def _pairs(sizes: Codes) -> int:
    """The ordered pairs of rows within sets of these sizes."""
    return int(sizes @ (sizes - 1))
