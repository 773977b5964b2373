"""Retrain a user's model without some columns."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from dvfi.data.partition import stratified_sample
from dvfi.data.split import Split
from dvfi.importance.classifier import as_classifier
from dvfi.job.examine import Subject
from dvfi.job.reference import Retrainer, reference_xgb, widen
from dvfi.job.survey import Survey, sampled
from dvfi.training.scores import Scores, majority_guess, score

type Retrain = Callable[[frozenset[str]], Scores]


def retrainer(subject: Subject, split: Split, survey: Survey, y_train: np.ndarray, seed: int) -> tuple[Retrain, str]:
    """A copy of the user's model where scikit-learn can make and fit one, else the reference XGBoost; and which."""
    rows = stratified_sample(split.y_train, survey.reference_rows, seed)
    X, y = subject.X_train.take(rows, axis=0), pd.Series(y_train[rows]).infer_objects().to_numpy()
    model = as_classifier(subject.model).model

    @cache
    def refit(dropped: frozenset[str]) -> Scores:
        blank = subject.features.isin(dropped)
        if blank.all():
            return score(split.y_test, majority_guess(split.y_train, len(split.y_test), len(split.classes)))
        copy = _seeded_copy(model, seed).fit(_blanked(X, blank, X), y)
        probabilities = copy.predict_proba(_blanked(subject.X_test, blank, X))
        seen = pd.Index(split.classes).get_indexer([str(label) for label in pd.Index(copy.classes_)])
        return score(split.y_test, widen(probabilities, seen, len(split.classes)))

    sample = f"on {len(rows):,} of {len(y_train):,} training rows"
    try:
        for dropped in (frozenset(), *map(survey.dropped, survey.rules)):
            refit(dropped)
    except Exception:  # a booster, a function, or an estimator whose `fit` needs more than X and y
        reference = Retrainer(sampled(split, survey.reference_rows, seed), lambda: reference_xgb(seed))
        return reference, f"The reference XGBoost, {sample}, since the model itself cannot be refitted."
    return refit, f"A copy of the model, {sample}, with the dropped columns made constant."


def _seeded_copy(model: Any, seed: int) -> Any:
    """Unfitted, and with no randomness left open, so that two fits differ only by their columns."""
    copy = clone(getattr(model, "best_estimator_", model))
    unset = [name for name, value in copy.get_params().items() if name.endswith("random_state") and value is None]
    return copy.set_params(**dict.fromkeys(unset, seed))


def _blanked(X: Any, blank: np.ndarray, source: Any) -> Any:
    """X with one of `source`'s values all down each blank column: a pipeline that names the column still runs."""
    X = X.copy()
    for place in np.flatnonzero(blank):
        column = pd.DataFrame(source).iloc[:, place]
        constant = column.array.take(np.full(len(X), column.notna().argmax()))
        if isinstance(X, pd.DataFrame):
            X.isetitem(place, constant)
        else:
            X[:, place] = constant
    return X
