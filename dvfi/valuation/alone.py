"""What each feature tells about the target on its own, from every row."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from dvfi.data.table import Codes
from dvfi.valuation.bins import MAX_BINS, Binned, fine_bin_count
from dvfi.valuation.groups import DesignEffect
from dvfi.valuation.information import Floats, Information, measure


@dataclass(frozen=True)
class Alone:
    """Each feature's information in the coarse bins that tests of pairs use, and in fine ones."""

    coarse: Information
    fine: Information

    @classmethod
    def measure(cls, features: Sequence[Binned], n_coarse: int, y: Codes, groups: Codes | None) -> Self:
        n_classes, effect = int(y.max()) + 1, DesignEffect(groups, y)
        offsets = y.astype(np.intp) * (MAX_BINS + 1)

        def told(binned: Binned) -> tuple[Information, Information]:
            in_rows = binned.of_level.take(binned.feature.codes)
            finest = np.bincount(offsets + in_rows, minlength=(MAX_BINS + 1) * n_classes).reshape(n_classes, -1).T

            def in_bins(n_bins: int) -> Information:
                pooled = binned.pooled(n_bins)
                table = np.zeros((n_bins + 1, n_classes), dtype=np.intp)
                np.add.at(table, pooled, finest)
                return measure(table[None, None], np.array([effect(pooled[in_rows[effect.rows]])]))

            coarse = in_bins(n_coarse)
            return coarse, in_bins(fine_bin_count(len(y) / coarse.inflation.item()))

        coarse, fine = zip(*map(told, features), strict=True)
        return cls(Information.join(coarse), Information.join(fine))

    def __getitem__(self, features: NDArray[np.intp]) -> Alone:
        return Alone(self.coarse[features], self.fine[features])

    def at_least(self) -> Floats:
        """What each feature tells beyond doubt, in whichever bins show more."""
        n_tests = len(self.coarse.observed)
        return np.maximum(self.coarse.overall().at_least(n_tests), self.fine.overall().at_least(n_tests))[:, 0]

    def p_values(self) -> Floats:
        """The smaller of the two tests, doubled where they really are two (Bonferroni)."""
        n_tests = np.where(np.isclose(self.coarse.chance, self.fine.chance).all(1), 1, 2)
        return np.minimum(n_tests * np.minimum(self.coarse.p_values(), self.fine.p_values()), 1)
