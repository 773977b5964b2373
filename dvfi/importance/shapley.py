"""SHAP values of any classifier, by the fastest method that is right for it."""

from dataclasses import dataclass
from math import ceil
from typing import TYPE_CHECKING, Any

import numpy as np

from dvfi.importance import boosters
from dvfi.importance.classifier import as_classifier, calling_model, is_a
from dvfi.importance.mixing import GeneralMixer
from dvfi.importance.pipeline import take_apart
from dvfi.importance.rows import Floats, as_rows, column_names, stack, value_codes
from dvfi.importance.sampled_shap import sampled_shap
from dvfi.importance.settings import generator, own_threads, positive

if TYPE_CHECKING:
    import shap

BACKGROUND_ROWS = 100


@dataclass(frozen=True)
class Attribution:
    """SHAP values, and how they were made. `base_values + values.sum(axis=1)` is the model's output in `units`."""

    values: Floats  # (rows, columns, classes)
    base_values: Floats  # (rows, classes)
    method: str
    units: str  # "probability" or "log-odds"
    exact: bool
    background_rows: int = 0  # Exact values use the trees' own training weights, and no background.
    n_permutations: int = 0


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
    classifier, rows, rng = as_classifier(model), as_rows(X), generator(random_state)
    with own_threads(n_jobs) as threads:
        stages = take_apart(classifier.model, column_names(rows))
        if stages and is_a(stages.estimator, "xgboost", "XGBClassifier"):
            with calling_model():
                parts = boosters.xgboost_contributions(stages.estimator, stages.transform(rows), threads)
            if parts.shape[1] == 1:
                parts = np.concatenate([-parts, parts], axis=1)
            values = stages.by_column(parts[..., :-1]).transpose(0, 2, 1)
            return Attribution(values, parts[..., -1], "exact tree SHAP (XGBoost)", "log-odds", True)
        pool = rows if background is None else as_rows(background, "background")
        pool = pool.take(np.sort(rng.permutation(len(pool))[:BACKGROUND_ROWS]), axis=0)
        table = stack(rows, pool)
        n = positive(n_permutations, "n_permutations") if n_permutations is not None else ceil(100 / len(pool))
        values, base = sampled_shap(GeneralMixer(classifier, table), value_codes(table), len(rows), n, rng, threads)
    return Attribution(values, np.tile(base, (len(rows), 1)), "sampled", "probability", False, len(pool), n)


def shap_values(model: Any, X: Any, **options: Any) -> "shap.Explanation":
    """SHAP values of shape (rows, columns, classes)."""
    import shap

    result = attribute(model, X, **options)
    names = [str(name) for name in column_names(as_rows(X))]
    explanation = shap.Explanation(result.values, result.base_values, np.asarray(X), feature_names=names)
    explanation.method, explanation.units = result.method, result.units
    return explanation
