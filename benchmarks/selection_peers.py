"""Other ways to choose columns. Each gives the columns that it keeps, and none keeps a declared identifier."""

from collections.abc import Callable
from math import ceil

import numpy as np
import pandas as pd
from sklearn.feature_selection import mutual_info_classif
from xgboost import DMatrix

from benchmarks.selection_trial import Columns, Trial, make_model
from dvfi.data.split import Split
from dvfi.data.table import Kind
from dvfi.job.reference import model_inputs
from dvfi.selection.rule import load_rule

# The defaults of caret's nearZeroVar.
FREQUENCY_RATIO = 95 / 5
UNIQUE_SHARE = 0.1


def published(trial: Trial) -> Columns:
    return trial.kept_by(load_rule("paper"))


def near_zero_variance(trial: Trial) -> Columns:
    kept = set()
    for feature in trial.split.encoder.features(trial.split.train.without(trial.split.hidden)):
        counts = -np.sort(-feature.counts())
        distinct = np.count_nonzero(counts)
        if distinct > 1 and (counts[0] <= FREQUENCY_RATIO * counts[1] or distinct > UNIQUE_SHARE * counts.sum()):
            kept.add(feature.column)
    return frozenset(kept)


def mutual_information(trial: Trial) -> Columns:
    return _upper_half(trial, _mutual_information)


def shap(trial: Trial) -> Columns:
    return _upper_half(trial, _shap)


def random_half(trial: Trial) -> Columns:
    columns = sorted(set(trial.split.train.names) - trial.split.hidden)
    return frozenset(np.random.default_rng(trial.seed).permutation(columns)[: ceil(len(columns) / 2)].tolist())


PEERS: dict[str, Callable[[Trial], Columns]] = {
    "Published rule": published,
    "Near-zero variance": near_zero_variance,
    "Upper half by `mutual_info_classif`": mutual_information,
    "Upper half by trained SHAP": shap,
    "A random half": random_half,
}


def _upper_half(trial: Trial, score: Callable[[str, Split], pd.Series]) -> Columns:
    scores = trial.cache.cache(score, ignore=["split"])(trial.digest, trial.split)
    by_column = scores.groupby(trial.valuation["column"]).max()
    return frozenset(by_column.nlargest(ceil(len(by_column) / 2)).index)


def _mutual_information(digest: str, split: Split) -> pd.Series:
    X, _ = model_inputs(split)
    discrete = [
        feature.kind is not Kind.NUMBER for feature in split.encoder.features(split.train.without(split.hidden))
    ]
    filled = X.fillna(X.median()).fillna(0).to_numpy()
    return pd.Series(mutual_info_classif(filled, split.y_train, discrete_features=discrete, random_state=0), X.columns)


def _shap(digest: str, split: Split) -> pd.Series:
    X, _ = model_inputs(split)
    booster = make_model("xgb", 0).fit(X.to_numpy(), split.y_train).get_booster()
    values = booster.predict(DMatrix(X.to_numpy()[:: ceil(len(X) / 500)]), pred_contribs=True)[..., :-1]
    return pd.Series(np.abs(values).reshape(-1, X.shape[1]).mean(axis=0), X.columns)
