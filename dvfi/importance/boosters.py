"""What XGBoost and LightGBM compute themselves. Neither is imported until one of its models arrives."""

import json
import sys
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
lazy import xgboost

from dvfi.importance.rows import dense

LOG_ODDS = ("binary:logistic", "reg:logistic", "multi:softprob", "multi:softmax")


def is_a(model: Any, library: str, name: str) -> bool:
    """`isinstance` without the import: a library that is not loaded has made no model."""
    return library in sys.modules and isinstance(model, getattr(sys.modules[library], name))


def is_xgboost(model: Any) -> bool:
    """Whether it is one of XGBoost's own classes, made of trees whose margins are log-odds."""
    if not _is_exactly(model, "xgboost", "XGBClassifier", "XGBRFClassifier", "Booster"):
        return False
    learner = json.loads(_booster(model).save_config())["learner"]
    return (
        learner["gradient_booster"]["name"] != "gblinear"
        and learner["objective"]["name"] in LOG_ODDS
        and int(learner["learner_model_param"]["num_target"]) == 1
        and learner["learner_train_param"]["multi_strategy"] == "one_output_per_tree"
    )


def is_lightgbm(model: Any) -> bool:
    """Whether it is one of LightGBM's own classes, made of trees with constant leaves whose sum is log-odds."""
    if not _is_exactly(model, "lightgbm", "LGBMClassifier", "Booster"):
        return False
    text = (model.booster_ if hasattr(model, "fit") else model).model_to_string(num_iteration=1)
    plain = "\nobjective=binary sigmoid:1\n" in text or "\nobjective=multiclass " in text
    return plain and "\nis_linear=1" not in text and "\naverage_output" not in text


def xgboost_probabilities(booster: Any, X: Any) -> NDArray[np.float32]:
    """The predictions of a bare XGBoost booster."""
    return booster.predict(_dmatrix(booster, X, np.nan, None), validate_features=_both_named(booster, X))


def predicting_trees(model: Any, threads: int) -> Any:
    """A private booster of the trees that predict: the classifier stops at its best round, a bare booster does not."""
    booster = _booster(model)
    stopped = booster is not model and hasattr(booster, "best_iteration")
    trees = booster[: booster.best_iteration + 1 if stopped else booster.num_boosted_rounds()]
    trees.set_param("nthread", threads)
    return trees


def xgboost_inputs(model: Any, X: Any) -> NDArray[np.float32]:
    """The numbers that XGBoost compares with its thresholds. To it, what a sparse matrix leaves out is missing."""
    if sparse.issparse(X):
        cells, inputs = X.tocoo(), np.full(X.shape, np.nan, dtype=np.float32)
        inputs[cells.row, cells.col] = cells.data
    else:
        inputs = dense(X, np.float32)
    return np.where(inputs == np.float32(_missing_marker(model)), np.float32(np.nan), inputs)


def xgboost_margins(model: Any, booster: Any, X: Any) -> NDArray[np.float32]:
    """Shape (rows, margins), from the model's `predicting_trees`."""
    matrix = _dmatrix(booster, X, _missing_marker(model), 1)
    return booster.predict(matrix, output_margin=True, strict_shape=True, validate_features=False)


def xgboost_contributions(model: Any, X: Any, threads: int) -> NDArray[Any]:
    """Tree SHAP of the margins, shape (rows, margins, inputs + 1). The last input is the base value."""
    booster = predicting_trees(model, threads)
    matrix = _dmatrix(booster, X, _missing_marker(model), threads)
    if matrix.num_col() != booster.num_features():
        raise ValueError("XGBoost would read the absent columns as missing")
    return booster.predict(matrix, pred_contribs=True, strict_shape=True, validate_features=_both_named(booster, X))


def lightgbm_contributions(model: Any, X: Any, threads: int) -> NDArray[Any]:
    """Tree SHAP of the margins, shape (rows, margins, inputs + 1). The last input is the base value."""
    values = model.predict(X, pred_contrib=True, num_threads=threads)
    if not isinstance(values, np.ndarray):  # Sparse rows give a sparse matrix, or one for each class.
        values = np.hstack([part.toarray() for part in (values if isinstance(values, list) else [values])])
    return values.reshape(X.shape[0], -1, X.shape[1] + 1)


def _is_exactly(model: Any, library: str, *names: str) -> bool:
    return library in sys.modules and any(type(model) is getattr(sys.modules[library], name) for name in names)


def _booster(model: Any) -> Any:
    return model.get_booster() if hasattr(model, "get_booster") else model


def _missing_marker(model: Any) -> float:
    """The number that an XGBoost model reads as missing, besides NaN."""
    marker = getattr(model, "missing", None)
    return np.nan if marker is None else marker


def _dmatrix(booster: Any, X: Any, missing: float, threads: int | None) -> Any:
    if isinstance(X, pd.DataFrame) and booster.feature_names is None:
        X = X.set_axis(range(X.shape[1]), axis=1)  # XGBoost refuses names that hold "[", "]" or "<".
    return xgboost.DMatrix(X, missing=missing, nthread=threads, enable_categorical=True)


def _both_named(booster: Any, X: Any) -> bool:
    return isinstance(X, pd.DataFrame) and booster.feature_names is not None
