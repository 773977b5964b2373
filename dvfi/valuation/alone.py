"""What each feature tells about the target on its own, from every row."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from dvfi.data.features import Feature
from dvfi.data.table import Codes
from dvfi.valuation.bins import Bins, bin_of_level, fine_bin_count
from dvfi.valuation.groups import DesignEffect
from dvfi.valuation.information import Information, measure
from dvfi.valuation.spread import Counts


@dataclass(frozen=True)
class Alone:
    """Each feature's information in the coarse bins that tests of pairs use, and in fine ones."""

    coarse: Information
    fine: Information

    @classmethod
    def measure(
        cls,
        features: Sequence[Feature],
        counts: Sequence[Counts],
        coarse: Sequence[Bins],
        y: Codes,
        groups: Codes | None,
    ) -> Self:
        n_classes, effect = int(y.max()) + 1, DesignEffect(groups, y)
        offsets = y.astype(np.intp) * 256

        def told(feature: Feature, bins: Bins) -> Information:
            in_rows = bins.take(feature.codes)
            table = np.bincount(offsets + in_rows, minlength=256 * n_classes).reshape(n_classes, 256)
            return measure(table.T[None, None, : int(bins.max()) + 1], np.array([effect(in_rows)]))

        in_coarse, in_fine = [], []
        for feature, count, bins in zip(features, counts, coarse, strict=True):
            in_coarse.append(told(feature, bins))
            pooled = np.count_nonzero(count) > np.count_nonzero(np.bincount(bins, count))
            in_fine.append(
                told(feature, bin_of_level(feature, count, fine_bin_count(len(y)))) if pooled else in_coarse[-1]
            )
        return cls(Information.join(in_coarse), Information.join(in_fine))
