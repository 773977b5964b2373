"""Permutation importance: what a model loses when one column is shuffled."""

from typing import Any

import numpy as np
import pandas as pd

from dvfi.errors import InputError
from dvfi.importance.classifier import as_classifier, class_codes
from dvfi.importance.paths import shuffler
from dvfi.importance.rows import Floats, Indices, as_rows, column_names, value_codes
from dvfi.importance.settings import generator, own_threads, positive
from dvfi.importance.shuffling import shuffle_columns


def permutation_importance(
    model: Any, X: Any, y: Any, *, n_repeats: int = 10, n_jobs: int | None = None, random_state: Any = None
) -> pd.DataFrame:
    """The fall in weighted F1, and the rise in log loss, when each column of X is shuffled.

    Returns a row for each column, in X's order: `importance`, `std_error`, `log_loss` and `log_loss_std_error`. The
    standard errors are those of the means over the `n_repeats` shuffles, and NaN for one shuffle. `attrs["method"]`
    names the path that was taken. A seed gives the same shuffles as it does in scikit-learn's function.
    """
    classifier, rows = as_classifier(model), as_rows(X)
    shuffles = _shuffles(len(rows), positive(n_repeats, "n_repeats"), generator(random_state))
    with own_threads(n_jobs) as threads:
        mixer = shuffler(classifier, rows, threads)
        truth = class_codes(classifier.classes, len(mixer.unmixed), y)
        if len(truth) != len(rows):
            raise InputError(f"X has {len(rows)} rows and y has {len(truth)}. Give one label per row.")
        fall, rise = shuffle_columns(mixer, value_codes(rows), truth, shuffles, threads)
    table = pd.DataFrame(
        {
            "importance": fall.mean(axis=1),
            "std_error": _std_error(fall),
            "log_loss": rise.mean(axis=1),
            "log_loss_std_error": _std_error(rise),
        },
        index=column_names(rows).to_flat_index().rename("feature"),
    )
    table.attrs["method"] = mixer.method
    return table


def _shuffles(n_rows: int, n_repeats: int, rng: np.random.RandomState) -> Indices:
    """Shape (rows, repeats): the row that gives each row its cell. Drawn as scikit-learn draws them."""
    rng = np.random.RandomState(rng.randint(2**31, dtype=np.int64))
    shuffles = np.empty((n_rows, n_repeats), dtype=np.intp)
    step, donors = np.arange(n_rows), np.arange(n_rows)
    for repeat in range(n_repeats):
        rng.shuffle(step)
        shuffles[:, repeat] = donors = donors[step]
    return shuffles


def _std_error(repeats: Floats) -> Floats:
    n_columns, n_repeats = repeats.shape
    return repeats.std(axis=1, ddof=1) / np.sqrt(n_repeats) if n_repeats > 1 else np.full(n_columns, np.nan)
