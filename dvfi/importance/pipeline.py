"""A pipeline taken apart: its final estimator, and the column that each of the estimator's inputs comes from.

A fast path transforms the table once and then moves transformed cells between rows. That is right only if each
transformed cell depends on one cell of the table, which is known from a transformer's exact type and never guessed.
"""

import copy
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn import feature_selection, impute, preprocessing
from sklearn.compose import ColumnTransformer
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.utils import _safe_indexing

from dvfi.importance.classifier import calling_model
from dvfi.importance.rows import Indices, Rows
from dvfi.training.scalers import MaxScaler

ONE_TO_ONE = {
    MaxScaler,
    preprocessing.Binarizer,
    preprocessing.MaxAbsScaler,
    preprocessing.MinMaxScaler,
    preprocessing.OrdinalEncoder,
    preprocessing.PowerTransformer,
    preprocessing.QuantileTransformer,
    preprocessing.RobustScaler,
    preprocessing.StandardScaler,
}
ONE_TO_ANY = {
    feature_selection.GenericUnivariateSelect,
    feature_selection.RFE,
    feature_selection.RFECV,
    feature_selection.SelectFdr,
    feature_selection.SelectFpr,
    feature_selection.SelectFromModel,
    feature_selection.SelectFwe,
    feature_selection.SelectKBest,
    feature_selection.SelectPercentile,
    feature_selection.SequentialFeatureSelector,
    feature_selection.VarianceThreshold,
    impute.MissingIndicator,
    impute.SimpleImputer,
    preprocessing.KBinsDiscretizer,
    preprocessing.OneHotEncoder,
    preprocessing.SplineTransformer,
    preprocessing.TargetEncoder,
}


@dataclass(frozen=True)
class Stages:
    """Transformers that treat each column alone, then an estimator whose input i comes from column `owner[i]`."""

    transformers: list[Any]
    estimator: Any
    owner: Indices
    n_columns: int

    def transform(self, rows: Rows) -> Any:
        """What the estimator sees: an array, a DataFrame or a sparse matrix."""
        inputs = rows.copy() if self.transformers else rows
        with calling_model():
            for transformer in self.transformers:
                inputs = transformer.transform(inputs)
        return inputs

    def by_column(self, values: Any) -> Any:
        """Add up the last axis, from the estimator's inputs to the table's columns."""
        if np.array_equal(self.owner, np.arange(self.n_columns)):
            return values
        totals = np.zeros((self.n_columns, *values.shape[:-1]))
        for index, column in enumerate(self.owner):
            totals[column] += values[..., index]
        return np.moveaxis(totals, 0, -1)


def take_apart(model: Any, columns: pd.Index) -> Stages | None:
    """The stages of a model that is given these columns, or None if a transformer may mix columns."""
    *transformers, estimator = steps(model) or [None]
    return stages_of(transformers, estimator, columns)


def stages_of(transformers: list[Any], estimator: Any, columns: pd.Index) -> Stages | None:
    with calling_model():
        owner = _through_all(transformers, pd.Series(np.arange(len(columns)), index=columns))
    return None if owner is None else Stages(transformers, estimator, owner.to_numpy(np.intp), len(columns))


def steps(model: Any) -> list[Any]:
    """What a model applies in turn, with nested pipelines and searches opened."""
    if model is None or (isinstance(model, str) and model == "passthrough"):
        return []
    if type(model) is Pipeline:
        return [inner for _, step in model.steps for inner in steps(step)]
    if type(model) is FrozenEstimator:
        return steps(model.estimator)
    searches = ("sklearn.model_selection.", "optuna_integration.")
    if type(model).__module__.startswith(searches) and hasattr(model, "best_estimator_"):
        return steps(model.best_estimator_)
    return [model]


def _through_all(transformers: list[Any], owner: pd.Series) -> pd.Series | None:
    """The owner of each output, from the owner of each input. The index holds the inputs' names, if they have any."""
    for transformer in transformers:
        if (owner := _through(transformer, owner)) is None:
            return None
    return owner


def _through(transformer: Any, owner: pd.Series) -> pd.Series | None:
    kind = type(transformer)
    if kind in ONE_TO_ONE or (kind is preprocessing.FunctionTransformer and _is_elementwise(transformer.func)):
        return owner
    if kind in ONE_TO_ANY:
        sources = _sources(transformer)
        return None if sources is None else owner.iloc[sources].reset_index(drop=True)
    if kind is FeatureUnion:
        return _side_by_side([(part, owner) for _, part in transformer.transformer_list])
    if kind is ColumnTransformer:
        names = getattr(transformer, "feature_names_in_", None)
        if names is not None and owner.index.isin(names).any():
            owner = owner.reindex(names, fill_value=-1)  # It picks by name, and the columns it drops may be absent.
        table = pd.DataFrame([owner.to_numpy()], columns=names)
        slices = transformer.output_indices_
        return _side_by_side(
            [
                (part, pd.Series(np.ravel(_safe_indexing(table, chosen, axis=1))))
                for name, part, chosen in transformer.transformers_
                if slices[name].stop > slices[name].start
            ]
        )
    return None


def _side_by_side(parts: list[tuple[Any, pd.Series]]) -> pd.Series | None:
    owners = [_through_all(steps(part), owner) for part, owner in parts if part != "drop"]
    return None if any(owner is None for owner in owners) else pd.concat(owners, ignore_index=True)


def _is_elementwise(function: Any) -> bool:
    return function is None or (isinstance(function, np.ufunc) and function.signature is None)


def _sources(transformer: Any) -> list[int] | None:
    """The input behind each output: give the inputs marked names, and see which mark each output's name carries."""
    nameless = copy.copy(transformer)
    vars(nameless).pop("feature_names_in_", None)
    if type(nameless) is preprocessing.OneHotEncoder:
        nameless.feature_name_combiner = "concat"
    try:
        names = nameless.get_feature_names_out([f"<{index}>" for index in range(nameless.n_features_in_)])
    except ValueError:  # A part of it insists on the names that it was fitted with.
        return None
    return [int(re.findall(r"<(\d+)>", name)[0]) for name in names]
