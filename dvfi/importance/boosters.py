"""What XGBoost and LightGBM compute themselves. Neither is imported until one of its models arrives."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray


def xgboost_probabilities(booster: Any, X: Any) -> NDArray[np.float32]:
    """The predictions of a bare XGBoost booster."""
    return booster.predict(_dmatrix(booster, X, np.nan, None), validate_features=_both_named(booster, X))


def predicting_trees(model: Any, threads: int) -> Any:
    """A private booster of the trees that predict: the classifier stops at its best round, a bare booster does not."""
    booster = model.get_booster() if hasattr(model, "get_booster") else model
    stopped = booster is not model and hasattr(booster, "best_iteration")
    trees = booster[: booster.best_iteration + 1 if stopped else booster.num_boosted_rounds()]
    trees.set_param("nthread", threads)
    return trees


def missing_marker(model: Any) -> float:
    """The number that an XGBoost model reads as missing, besides NaN."""
    marker = getattr(model, "missing", None)
    return np.nan if marker is None else marker


def xgboost_contributions(model: Any, X: Any, threads: int) -> NDArray[np.float32]:
    """Tree SHAP of the margins, shape (rows, margins, inputs + 1). The last input is the base value."""
    booster = predicting_trees(model, threads)
    matrix = _dmatrix(booster, X, missing_marker(model), threads)
    if matrix.num_col() != booster.num_features():
        raise ValueError("XGBoost would read the absent columns as missing")
    return booster.predict(matrix, pred_contribs=True, strict_shape=True, validate_features=_both_named(booster, X))


def lightgbm_contributions(model: Any, X: Any, threads: int) -> NDArray[np.float64]:
    """Tree SHAP of the margins, shape (rows, margins, inputs + 1). The last input is the base value."""
    values = model.predict(X, pred_contrib=True, num_threads=threads)
    if not isinstance(values, np.ndarray):  # Sparse rows give a sparse matrix, or one for each class.
        values = np.hstack([part.toarray() for part in (values if isinstance(values, list) else [values])])
    return values.reshape(X.shape[0], -1, X.shape[1] + 1)


def _dmatrix(booster: Any, X: Any, missing: float, threads: int | None) -> Any:
    import xgboost

    if isinstance(X, pd.DataFrame) and booster.feature_names is None:
        X = X.set_axis(range(X.shape[1]), axis=1)  # XGBoost refuses names that hold "[", "]" or "<".
    return xgboost.DMatrix(X, missing=missing, nthread=threads, enable_categorical=True)


def _both_named(booster: Any, X: Any) -> bool:
    return isinstance(X, pd.DataFrame) and booster.feature_names is not None
