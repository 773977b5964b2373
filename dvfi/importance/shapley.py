"""SHAP values of any classifier, by the fastest method that is right for it."""

import warnings
from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import shap

from dvfi.errors import InputError
from dvfi.importance import boosters
from dvfi.importance.classifier import Classifier, as_classifier, calling_model
from dvfi.importance.forest_shap import forest_shap
from dvfi.importance.mixing import GeneralMixer
from dvfi.importance.nodes import forest_inputs, forest_nodes, is_forest
from dvfi.importance.paths import walker
from dvfi.importance.pipeline import take_apart
from dvfi.importance.rows import Floats, Rows, as_rows, column_names, stack, value_codes
from dvfi.importance.sampled_shap import sampled_shap
from dvfi.importance.settings import generator, own_threads, positive

BACKGROUND_ROWS = 100
STEPS_PER_ROW = 20_000  # A narrow table's walks are short, so by default it gets more of them.
PREDICTIONS = 500_000  # The default limit on the mixed rows that a model without a kernel is asked to predict.
FEWEST_PAIRS = 2
FEW_ROWS = 10
_REMEDY = "Pass a sample of the training rows as background=."


@dataclass(frozen=True)
class Attribution:
    """SHAP values, and how they were made. `base_values + values.sum(axis=1)` is the model's output in `units`."""

    values: Floats  # (rows, columns, classes)
    base_values: Floats  # (rows, classes)
    method: str
    units: str  # "probability" or "log-odds"
    exact: bool
    background_rows: int = 0  # For each explained row. Exact values use the trees' own training weights instead.
    n_permutations: int = 0  # For each background row. Each is walked in both directions.


def shap_values(
    model: Any,
    X: Any,
    *,
    background: Any = None,
    n_permutations: int | None = None,
    n_jobs: int | None = None,
    random_state: Any = None,
) -> shap.Explanation:
    """SHAP values of shape (rows, columns, classes), for any classifier or pipeline, under X's own columns.

    Forests, XGBoost and LightGBM get exact path-dependent values, which need no background. Other models get estimates
    in probability units against `background`, by default 100 rows of X. With `n_permutations`, every background row is
    used with that many orders of the columns. Without it the cost is bounded, if need be by using fewer of those rows.

    The explanation's `method`, `units`, `exact`, `background_rows` and `n_permutations` say what was done.
    """
    rows = as_rows(X)
    result = attribute(
        model, rows, background=background, n_permutations=n_permutations, n_jobs=n_jobs, random_state=random_state
    )
    if background is None and not result.exact and len(rows) < FEW_ROWS:
        warnings.warn(f"These {len(rows)} rows are compared only with each other. {_REMEDY}", stacklevel=2)
    names, classes = [str(name) for name in column_names(rows)], as_classifier(model).classes
    labels = [str(label) for label in (range(result.values.shape[2]) if classes is None else classes)]
    explanation = shap.Explanation(
        result.values, result.base_values, np.asarray(rows), feature_names=names, output_names=labels
    )
    for name in ("method", "units", "exact", "background_rows", "n_permutations"):
        setattr(explanation, name, getattr(result, name))
    return explanation


def attribute(
    model: Any,
    X: Any,
    *,
    background: Any = None,
    n_permutations: int | None = None,
    n_jobs: int | None = None,
    random_state: Any = None,
) -> Attribution:
    """`shap_values` as plain arrays, without importing shap."""
    classifier, rows = as_classifier(model), as_rows(X)
    if n_permutations is not None:
        n_permutations = positive(n_permutations, "n_permutations")
    with own_threads(n_jobs) as threads:
        exact = _exact(classifier, rows, threads)
        return exact or _sampled(classifier, rows, background, n_permutations, generator(random_state), threads)


def _exact(classifier: Classifier, rows: Rows, threads: int) -> Attribution | None:
    stages = take_apart(classifier.model, column_names(rows))
    if stages is None:
        return None
    if is_forest(model := stages.estimator):
        inputs = forest_inputs(model, stages.transform(rows))
        values, base = forest_shap(forest_nodes(model), inputs, stages.owner, stages.n_columns, threads)
        return Attribution(values, np.tile(base, (len(rows), 1)), "exact tree SHAP", "probability", exact=True)
    with calling_model():
        if boosters.is_xgboost(model):
            library, parts = "XGBoost", boosters.xgboost_contributions(model, stages.transform(rows), threads)
        elif boosters.is_lightgbm(model):
            library, parts = "LightGBM", boosters.lightgbm_contributions(model, stages.transform(rows), threads)
        else:
            return None
    if parts.shape[1] == 1:  # The log-odds of the first of two classes are minus those of the second.
        parts = np.concatenate([-parts, parts], axis=1)
    values = stages.by_column(parts[..., :-1]).swapaxes(1, 2)
    return Attribution(values, parts[..., -1], f"exact tree SHAP ({library})", "log-odds", exact=True)


def _sampled(
    classifier: Classifier,
    rows: Rows,
    background: Any,
    n_permutations: int | None,
    rng: np.random.RandomState,
    threads: int,
) -> Attribution:
    pool = rows if background is None else as_rows(background, "background")
    if background is None:
        if len(rows) == 1:
            raise InputError(f"This model's SHAP values compare a row with others, and X has one row. {_REMEDY}")
        most = BACKGROUND_ROWS
    else:
        most = len(pool) if n_permutations else max(BACKGROUND_ROWS, PREDICTIONS // (2 * rows.size))
    pool = pool.take(rng.permutation(len(pool))[:most], axis=0)
    table = stack(rows, pool)
    mixer, codes = walker(classifier, table), value_codes(table)

    n_pairs = len(pool) * (
        n_permutations or ceil(STEPS_PER_ROW / (2 * rows.shape[1] * max(len(pool), BACKGROUND_ROWS)))
    )
    if n_permutations is None and isinstance(mixer, GeneralMixer):
        affordable = max(FEWEST_PAIRS, int(PREDICTIONS / (2 * len(rows) * _mean_steps(codes, len(rows)))))
        n_pairs = min(n_pairs, affordable // len(pool) * len(pool) or affordable)
    values, base = sampled_shap(mixer, codes, len(rows), n_pairs, rng, threads)
    method = f"sampled permutation SHAP ({mixer.method})"
    return Attribution(values, base, method, "probability", False, min(n_pairs, len(pool)), ceil(n_pairs / len(pool)))


def _mean_steps(codes: NDArray[np.int32], n_rows: int) -> float:
    """In how many columns a row differs from a background row."""
    return max(1.0, (codes[:n_rows] != np.resize(codes[n_rows:], codes[:n_rows].shape)).sum() / n_rows)
