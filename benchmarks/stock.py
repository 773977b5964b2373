"""The paper's process from stock parts: `RandomizedSearchCV`, scikit-learn's permutation importance, and shap."""

import time
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import shap
from scipy import stats
from sklearn.inspection import permutation_importance
from sklearn.metrics import f1_score
from sklearn.model_selection import RandomizedSearchCV
from sklearn.pipeline import Pipeline

from benchmarks.tables import Table
from dvfi.job.settings import Settings
from dvfi.training.models import Range
from dvfi.training.scalers import ROW_WISE

CANDIDATES = 10  # for each scaler


@dataclass(frozen=True)
class Tuned:
    pipeline: Pipeline
    scaler: str
    seconds: float
    f1: float  # weighted, in percent, on the test rows


def tune(settings: Settings, table: Table, share: float = 1.0) -> Tuned:
    """Search each scaler on one thread. With `share`, only so many of the candidates run, and the time is scaled up."""
    warnings.simplefilter("ignore")
    model, candidates, start = settings.model, max(1, round(share * CANDIDATES)), time.perf_counter()
    space = {f"model__{name}": _distribution(values) for name, values in model.space.items()}
    searches = {
        scaler: RandomizedSearchCV(
            model.pipeline(scaler, {}, settings.seed),
            space,
            n_iter=candidates,
            scoring="f1_weighted",
            cv=settings.tuning.folds,
            refit=False,
            random_state=place,
        ).fit(table.X_train, table.y_train)
        for place, scaler in enumerate(settings.scaler.choices)
    }
    searched = time.perf_counter()
    scaler, best = max(searches.items(), key=lambda item: item[1].best_score_)
    pipeline = best.estimator.set_params(**best.best_params_).fit(table.X_train, table.y_train)
    seconds = (searched - start) * CANDIDATES / candidates + time.perf_counter() - searched
    return Tuned(pipeline, scaler, seconds, weighted_f1(pipeline, table))


def weighted_f1(pipeline: Pipeline, table: Table) -> float:
    return 100 * float(f1_score(table.y_test, pipeline.predict(table.X_test), average="weighted"))


def explain(settings: Settings, table: Table, tuned: Tuned, share: float = 1.0) -> float:
    """The seconds of permutation importance and SHAP, on dvfi's rows and repeats, or a `share` of them."""
    samples, pipeline, start = settings.importance, tuned.pipeline, time.perf_counter()
    X, y = table.X_test[: samples.permutation_rows], table.y_test[: samples.permutation_rows]
    repeats = max(1, round(share * samples.permutation_repeats))
    permutation_importance(pipeline, X, y, scoring="f1_weighted", n_repeats=repeats, random_state=0)
    seconds = (time.perf_counter() - start) * samples.permutation_repeats / repeats

    train, test = (pipeline[:-1].transform(rows) for rows in (table.X_train, table.X_test[: samples.shap_rows]))
    if settings.model.trees and tuned.scaler != ROW_WISE:
        explainer = shap.TreeExplainer(pipeline[-1])
    else:
        background = shap.maskers.Independent(train, samples.background_rows)
        explainer = shap.PermutationExplainer(pipeline[-1].predict_proba, background)
    options = {"check_additivity": False} if isinstance(explainer, shap.TreeExplainer) else {"silent": True}
    explainer(test[:1], **options)  # shap compiles on its first call
    rows, start = max(1, round(share * len(test))), time.perf_counter()
    explainer(test[:rows], **options)
    return seconds + (time.perf_counter() - start) * len(test) / rows


def _distribution(values: Range) -> Any:
    if values.choices or values.low is None or values.high is None:
        return values.choices
    if isinstance(values.low, int) and isinstance(values.high, int):
        whole = np.arange(values.low, values.high + 1)
        weights = 1 / whole if values.log else np.ones(len(whole))
        return stats.rv_discrete(values=(whole, weights / weights.sum()))
    return (
        stats.loguniform(values.low, values.high) if values.log else stats.uniform(values.low, values.high - values.low)
    )
