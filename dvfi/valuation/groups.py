"""How much less rows are worth when they come in groups, such as the visits of one patient."""

import numpy as np

from dvfi.data.table import Codes
from dvfi.valuation.bins import Bins


class DesignEffect:
    """The factor by which groups inflate chance association between a feature and the target (Kish; Rao and Scott).

    It is 1 + (m - 1) k_x k_y, where m is the size of the average row's group, and k is how much more often two rows of
    one group agree than any two rows do. So it is 1 if either varies freely in a group, and m if both are fixed in it.
    """

    def __init__(self, groups: Codes | None, y: Codes) -> None:
        self._weight = 0.0
        if groups is None:
            return
        # A row with no group is a group of one.
        self._groups = np.where(groups < 0, int(groups.max()) + np.cumsum(groups < 0), groups).astype(np.int64)
        self._pairs = _pairs(np.bincount(self._groups))
        if self._pairs:
            self._weight = self._pairs / len(y) * self._agreement(y)

    def __call__(self, bins: Bins) -> float:
        return 1 + self._weight * self._agreement(bins) if self._weight else 1.0

    def _agreement(self, codes: Codes | Bins) -> float:
        counts = np.bincount(codes)
        anywhere = _pairs(counts) / (len(codes) * (len(codes) - 1))
        within = _pairs(np.unique_counts(self._groups * len(counts) + codes).counts) / self._pairs
        return max(0.0, (within - anywhere) / (1 - anywhere)) if anywhere < 1 else 0.0


def _pairs(sizes: Codes) -> int:
    """The ordered pairs of rows within sets of these sizes."""
    return int(sizes @ (sizes - 1))
