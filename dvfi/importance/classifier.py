"""Any model that gives probabilities, behind one interface."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.exceptions import NotFittedError

from dvfi.errors import InputError
from dvfi.importance import boosters
from dvfi.importance.boosters import is_a
from dvfi.importance.rows import as_rows


@dataclass(frozen=True)
class Classifier:
    """A fitted model, and the label of each of its probabilities. `classes` is None if nobody has named them."""

    model: Any
    classes: NDArray[Any] | None
    predict: Callable[[Any], Any]

    def probabilities(self, X: Any) -> NDArray[np.float64]:
        """Shape (rows, classes). The model sees a copy of X, because some transformers work in place."""
        rows = as_rows(X)
        with calling_model():
            output = np.asarray(self.predict(rows.copy()), dtype=np.float64)
        one_class = self.classes is not None and len(self.classes) == 1
        if output.shape in ((len(rows),), (len(rows), 1)) and not one_class:
            output = np.column_stack([1 - output, output])
        if output.ndim != 2 or len(output) != len(rows) or not _are_probabilities(output):
            raise InputError("The model does not return probabilities. Give one that returns a row of them per row.")
        if self.classes is not None and output.shape[1] != len(self.classes):
            raise InputError(
                f"The model returns {output.shape[1]} probabilities for {len(self.classes)} classes. Name one each."
            )
        return output


def as_classifier(model: Any, classes: ArrayLike | None = None) -> Classifier:
    """Wrap an object with `predict_proba`, an XGBoost or LightGBM booster, or a function that returns probabilities.

    `classes` names the probabilities in order, in place of the model's own `classes_`. A model that returns one
    probability per row is binary, and that is the second class's.
    """
    if isinstance(model, Classifier):
        return model if classes is None else replace(model, classes=np.asarray(classes))
    if isinstance(model, type):
        raise InputError(f"{model.__name__} is a class, not a model. Fit an instance of it first.")
    if hasattr(model, "predict_proba"):
        predict = model.predict_proba
    elif is_a(model, "xgboost", "Booster"):
        predict = partial(boosters.xgboost_probabilities, model)
    elif is_a(model, "lightgbm", "Booster"):
        predict = model.predict
    elif callable(model):
        predict = model
    else:
        raise InputError(
            f"{type(model).__name__} gives no probabilities. Use a classifier with predict_proba, or a function."
        )
    if classes is None:
        classes = getattr(model, "classes_", None)
        if isinstance(classes, list) and any(np.ndim(labels) for labels in classes):
            raise InputError("The model has several targets. Explain a model of one target.")
    return Classifier(model, None if classes is None else np.asarray(classes), predict)


def class_codes(classes: NDArray[Any] | None, n_classes: int, y: Any) -> NDArray[np.intp]:
    """Each label's position among the model's classes, and `n_classes` for a label that the model never saw.

    Classes without names are 0, 1, ..., or else y's own labels in sorted order, if it has one for each.
    """
    labels = np.asarray(y, dtype=None if hasattr(y, "dtype") else object)
    if labels.ndim == 0 or labels.size != len(labels):
        raise InputError("y must be one column of labels. Give one label per row.")
    codes, present = pd.factorize(labels.ravel(), sort=True)
    if (codes < 0).any():
        raise InputError("y has missing labels. Leave those rows out.")
    names = range(n_classes) if classes is None else pd.Index(classes)
    position = {name: index for index, name in enumerate(names)}
    known = np.array([position.get(label, n_classes) for label in pd.Index(present)], dtype=np.intp)
    if classes is None and len(present) == n_classes:
        return codes
    if (known == n_classes).all():
        raise InputError("No label in y is one of the model's classes. Give y as it was given to the model's fit.")
    return known[codes]


@contextmanager
def calling_model() -> Iterator[None]:
    """Keep a model's warnings and error messages to itself, since both can quote cells."""
    with warnings.catch_warnings(action="ignore"):
        try:
            yield
        except InputError, MemoryError:
            raise
        except NotFittedError:
            raise InputError("The model is not fitted. Call its fit method first.") from None
        except Exception as error:
            raise InputError(
                f"The model cannot predict these rows ({type(error).__name__}). "
                "Give it the columns and types that it was fitted on, and call it yourself to see its own message."
            ) from None


def _are_probabilities(output: NDArray[np.float64]) -> bool:
    # Naive Bayes rounds so coarsely on unlikely rows that its probabilities need not add up to 1.
    return bool(output.min() >= -1e-6 and output.max() <= 1 + 1e-6)
