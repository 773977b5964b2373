"""The paper's five scalers."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, Normalizer, RobustScaler, StandardScaler


class MaxScaler(MaxAbsScaler):
    """Divide each feature by its maximum.

    A maximum that is zero, negative or vanishingly small beside the feature's size would blow the values up or reverse
    their order, so such a feature is divided by its largest magnitude instead.
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        super().fit(X)
        maximum = np.fmax.reduce(np.asarray(X, dtype=np.float64), axis=0)
        self.scale_: Any = np.where(maximum > 1e-9 * self.scale_, maximum, self.scale_)
        return self


SCALERS: dict[str, Callable[[], TransformerMixin] | None] = {
    "simple": MaxScaler,
    "normalizer": Normalizer,
    "robust": RobustScaler,
    "minmax": MinMaxScaler,
    "standard": StandardScaler,
    "none": None,
}

ROW_WISE = "normalizer"
