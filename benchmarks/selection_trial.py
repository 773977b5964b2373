"""The trial protocol: split a dataset five times, and retrain fixed models on the columns that a rule keeps."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from dvfi.data.options import DatasetSpec, Protocol
from dvfi.data.prepare import prepare
from dvfi.data.sources import load
from dvfi.data.split import Split, split
from dvfi.job.quiet import quietly
from dvfi.job.reference import JUDGED, Retrainer, model_inputs, reference_forest, reference_xgb
from dvfi.selection.rule import Rule
from dvfi.training.scores import Scores
from dvfi.valuation.valuate import value_features

MAX_ROWS = 6_000
SPLITS = 5
LARGE_ROWS = 30_000
SPLITS_IF_LARGE = 2
SMALL_ROWS = 1_000
SEEDS_IF_SMALL = 3

MODELS = {"xgb": "XGBoost", "lr": "Logistic regression", "rf": "Random forest"}

type Columns = frozenset[str]


def make_model(name: str, seed: int) -> Any:
    if name == "xgb":
        return reference_xgb(seed).set_params(subsample=0.8)  # with every row in every tree, the seed would be idle
    if name == "rf":
        return reference_forest(seed, threads=1).set_params(n_estimators=50)
    return make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), LogisticRegression(max_iter=200))


@dataclass(frozen=True, eq=False)
class Trial:
    """One split of one dataset."""

    seed: int
    capped: bool
    split: Split
    n_columns: int  # in the file, the target and known leaks aside
    cache: joblib.Memory

    @property
    def n_rows(self) -> int:
        return len(self.split.y_train) + len(self.split.y_test)

    @cached_property
    def valuation(self) -> pd.DataFrame:
        split = self.split
        return value_features(split.encoder.features(split.train), split.y_train, split.groups_train)

    @cached_property
    def digest(self) -> str:
        """Of all that a model sees, so that a cached score cannot outlive its data."""
        train, test = model_inputs(self.split)
        return joblib.hash([list(train), train.to_numpy(), test.to_numpy(), self.split.y_train, self.split.y_test])

    def kept_by(self, rule: Rule) -> Columns:
        return frozenset(self.valuation["column"][rule.decide(self.valuation)["keep"]])

    def judge(self, kept: Columns, model: str) -> Scores:
        """The share of columns dropped, and what the model loses: F1 in points, and log loss in nats."""
        full, reduced = self._scores(frozenset(self.split.train.names), model), self._scores(kept, model)
        weighted, macro, log_loss = full - reduced
        dropped = 1 - len(kept) / self.n_columns
        return {"dropped": dropped, "f1_weighted": 100 * weighted, "f1_macro": 100 * macro, "log_loss": -log_loss}

    def _scores(self, kept: Columns, model: str) -> np.ndarray:
        seeds = range(SEEDS_IF_SMALL if self.n_rows < SMALL_ROWS and model == "xgb" else 1)
        retrain = self.cache.cache(_retrain, ignore=["split"])
        return np.array(retrain(self.digest, sorted(kept - self.split.hidden), model, seeds, self.split))


def _retrain(digest: str, kept: list[str], model: str, seeds: range, split: Split) -> list[float]:
    dropped = frozenset(name for column, names in split.encoder.names.items() if column not in kept for name in names)
    with quietly():
        runs = [Retrainer(split, lambda seed=seed: make_model(model, seed))(dropped) for seed in seeds]
    return [float(np.mean([scores[name] for scores in runs])) for name in JUDGED]


def trials(spec: DatasetSpec, cache: joblib.Memory) -> Iterator[Trial]:
    """Splits of a sample of the table, and then, if it is large, splits of all of it."""
    dataset = prepare(load(spec), spec, Protocol())
    # With only the declared identifiers hidden, a rule pays for any column that it wrongly takes for one.
    dataset = replace(dataset, hidden=dataset.hidden & {*spec.kinds, spec.group})
    for seed in range(SPLITS):
        yield Trial(seed, True, split(replace(dataset, sample=MAX_ROWS), seed), dataset.n_columns, cache)
    for seed in range(SPLITS_IF_LARGE if dataset.table.n_rows > LARGE_ROWS else 0):
        yield Trial(seed, False, split(dataset, seed), dataset.n_columns, cache)
