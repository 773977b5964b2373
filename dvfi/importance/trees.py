"""The measures that a tree model records while it grows: gain, cover, frequency and Gini."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from dvfi.errors import InputError
from dvfi.importance.boosters import is_a
from dvfi.importance.classifier import as_classifier, calling_model
from dvfi.importance.pipeline import take_apart
from dvfi.importance.rows import Floats

ORDER = ["gain", "cover", "frequency", "total_gain", "total_cover", "gini"]


def tree_measures(model: Any, columns: Sequence[Any] | pd.Index) -> pd.DataFrame:
    """A row for each of the model's input `columns`, with whichever tree measures the model can give.

    XGBoost gives `gain` and `cover` (means per split), their totals and `frequency`; LightGBM the same without cover;
    a forest `gini`. Any other model, and any pipeline that mixes columns, gives none.
    """
    table = pd.DataFrame(index=pd.Index(columns, name="feature", tupleize_cols=False))
    stages = take_apart(as_classifier(model).model, table.index)
    if stages is None:
        return table
    with calling_model():
        totals = _totals(stages.estimator)
    for name, values in totals.items():
        if len(values) != len(stages.owner):
            raise InputError(f"The model was not fitted on {len(table)} columns. Name the ones that it was fitted on.")
        table[name] = stages.by_column(values)
    for name in ("gain", "cover"):
        if f"total_{name}" in table:
            table[name] = table[f"total_{name}"] / table["frequency"].clip(lower=1)
    return table[[name for name in ORDER if name in table]]


def _totals(estimator: Any) -> dict[str, Floats]:
    """The measures that add up over splits, for each of the estimator's inputs."""
    if isinstance(estimator, RandomForestClassifier | ExtraTreesClassifier | DecisionTreeClassifier):
        return {"gini": estimator.feature_importances_}
    if is_a(estimator, "xgboost", "XGBModel"):
        return _totals(estimator.get_booster())
    if is_a(estimator, "lightgbm", "LGBMModel"):
        return _totals(estimator.booster_)
    if is_a(estimator, "xgboost", "Booster") and '"name":"gblinear"' not in estimator.save_config():
        names = estimator.feature_names or [f"f{index}" for index in range(estimator.num_features())]
        kinds = {"frequency": "weight", "total_gain": "total_gain", "total_cover": "total_cover"}
        scores = {measure: estimator.get_score(importance_type=kind) for measure, kind in kinds.items()}
        return {measure: np.array([score.get(name, 0.0) for name in names]) for measure, score in scores.items()}
    if is_a(estimator, "lightgbm", "Booster"):
        kinds = {"frequency": "split", "total_gain": "gain"}
        return {measure: estimator.feature_importance(kind).astype(np.float64) for measure, kind in kinds.items()}
    return {}
