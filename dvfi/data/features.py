"""A feature: one number a row, as valuation and the models see it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dvfi.data.table import Codes, Kind


@dataclass(frozen=True, eq=False)
class Feature:
    """Row `i` has the value `levels[codes[i]]`. A column gives one feature, or ten if it is a date.

    `levels` is sorted and distinct, though some may be in no row. No code is negative: where cells can be missing,
    `missing` is their code. Its level is NaN (sorted last) for a number, 0 for a category, flag or identifier,
    and -1 or the earliest year less one for a part of a date.
    """

    name: str
    column: str
    kind: Kind
    codes: Codes
    levels: NDArray[np.float64]
    missing: int | None = None

    def counts(self) -> NDArray[np.intp]:
        """The number of rows at each level."""
        return np.bincount(self.codes, minlength=len(self.levels))

    def values(self) -> NDArray[np.float64]:
        return self.levels[self.codes]
