"""`select_columns` as a scikit-learn transformer."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, _safe_indexing
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from dvfi.errors import InputError
from dvfi.selection.rule import Rule, load_rule
from dvfi.selection.select import select_columns
from dvfi.valuation.valuate import label_frame


class ValuationSelector(SelectorMixin, BaseEstimator):
    """Keep the columns of a raw table that a rule finds useful, without training a model.

    Text, dates and missing cells need no preparation, and kept columns come out as they went in.

    Args:
        rule: "default", "paper", the path of a rule file, or a `Rule`.
        kinds: The kinds of some columns, by name, where those found are wrong.
        dayfirst: Whether a date such as 03/04/2020 starts with the day.

    Attributes:
        columns_: A row for each column, with its `name`, `kind`, `keep`, `reason`, `leak` and valuation metrics.

    Example:
        >>> import pandas as pd
        >>> X = pd.DataFrame({"visit_id": range(40), "site": "Leeds", "fever": ["yes", "no"] * 20})
        >>> ValuationSelector().fit_transform(X, ["ill", "well"] * 20).columns.tolist()
        ['fever']
    """

    def __init__(
        self,
        rule: str | Path | Rule = "default",
        *,
        kinds: Mapping[Any, str] | None = None,
        dayfirst: bool | None = None,
    ) -> None:
        self.rule = rule
        self.kinds = kinds
        self.dayfirst = dayfirst

    def fit(self, X: Any, y: Any = None) -> Self:
        """Decide on each column, by what it tells about the class labels `y` if they are given."""
        rule = self.rule if isinstance(self.rule, Rule) else load_rule(self.rule)
        labelled = label_frame(self._checked(X, reset=True), y, self.kinds, self.dayfirst)
        self.columns_ = select_columns(labelled, rule)
        return self

    def transform(self, X: Any) -> Any:
        """The kept columns: a DataFrame of a DataFrame, and an array of an array."""
        kept = self.get_support(indices=True)
        return _safe_indexing(self._checked(X, reset=False), kept, axis=1)

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self, "columns_")
        return self.columns_["keep"].to_numpy(copy=True)

    def _checked(self, X: Any, *, reset: bool) -> Any:
        if not hasattr(X, "columns"):
            if not hasattr(X, "toarray"):
                array = np.asarray(X)
                X = np.asarray(X, dtype=object) if array.dtype.kind == "U" else array  # beside text, 1 must not be "1"
            # scikit-learn's own messages for these two would quote the cells.
            if X.ndim != 2:
                raise InputError(f"X has the shape {X.shape}. Reshape your data into rows and columns.")
            if X.dtype.kind == "c":
                raise InputError("Complex data not supported. Give the real and imaginary parts as two columns.")
            X = check_array(X, dtype=None, ensure_all_finite=False)
        return validate_data(self, X, reset=reset, skip_check_array=True)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
