"""What `mlflow.models.evaluate` hands an evaluator, as a model and its rows."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import pandas as pd
from mlflow.exceptions import MlflowException

from dvfi.errors import InputError, did_you_mean
from dvfi.plugin.analyse import analyse
from dvfi.plugin.log import log_into

_SETTINGS = ("train_data", "dataset", "random_state", "importance", "kinds", "dayfirst", "n_jobs")


def evaluate(model: Any, model_type: str | None, data: Any, run_id: str, config: Mapping[str, Any]) -> dict[str, float]:
    if model is None or model_type != "classifier" or data.labels_data is None:
        raise InputError('The dvfi evaluator needs a model, its targets and model_type="classifier".')
    for name in config:
        if name not in _SETTINGS:
            raise InputError(f'The dvfi evaluator has no setting "{name}". {did_you_mean(str(name), _SETTINGS)}')
    options, inner = dict(config), _inner(model)
    test = _inputs(inner, data.features_data), pd.Series(data.labels_data, name=data.targets_name)
    train = _training_rows(options.pop("train_data", None), test[0], data.targets_name)
    return log_into(run_id, analyse(inner, train, test, **options))


def _inner(model: Any) -> Any:
    """The estimator itself, which gives probabilities and allows the fast methods; else whatever the model predicts."""
    with suppress(NotImplementedError, MlflowException):
        return model.get_raw_model()
    with suppress(MlflowException):
        if hasattr(own := model.unwrap_python_model(), "predict_proba"):
            return own
    return model.predict


def _inputs(model: Any, X: Any) -> Any:
    """Evaluation data may hold more columns than the model takes."""
    names = getattr(model, "feature_names_in_", None)
    return X[list(names)] if names is not None and isinstance(X, pd.DataFrame) and set(names) <= set(X.columns) else X


def _training_rows(data: Any, X_test: Any, target: str | None) -> tuple[Any, Any] | None:
    if data is None or (isinstance(data, tuple) and len(data) == 2):
        return data
    if not isinstance(data, pd.DataFrame) or not isinstance(X_test, pd.DataFrame) or target is None:
        raise InputError("Give train_data as a DataFrame with the evaluation data's columns, or as a pair (X, y).")
    if lacking := [name for name in (*X_test.columns, target) if name not in data.columns]:
        raise InputError(f'train_data has no column "{lacking[0]}". Give it the same columns as the evaluation data.')
    return data[X_test.columns], data[target]
