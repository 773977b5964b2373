"""A model as its configuration file describes it, and the pipeline built from that."""

from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline

from dvfi.errors import InputError, did_you_mean
from dvfi.training.scalers import ROW_WISE, SCALERS


@dataclass(frozen=True)
class Range:
    """The values that one hyperparameter can take: `choices`, or `low` to `high` (whole numbers if both are)."""

    low: int | float | None = None
    high: int | float | None = None
    log: bool = False
    choices: list[Any] | None = None

    def __post_init__(self) -> None:
        if not self.choices and (self.low is None or self.high is None or self.low > self.high):
            raise InputError("Give `choices`, or `low` and a `high` that is no smaller.")
        if self.log and (self.low or 0) <= 0:
            raise InputError("A logarithmic range needs a `low` above zero.")


@dataclass(frozen=True)
class ModelSpec:
    """A classifier with scikit-learn's interface, and its search space."""

    name: str
    estimator: str  # the class's dotted name
    trees: bool = False  # it takes missing numbers as they are
    params: dict[str, Any] = field(default_factory=dict)  # fixed, even where `space` names them too
    space: dict[str, Range] = field(default_factory=dict)
    start: dict[str, Any] = field(default_factory=dict)  # the first trial: a good guess lets pruning start early
    while_searching: dict[str, Any] = field(default_factory=dict)  # cheaper settings, which the winner does not keep

    def __post_init__(self) -> None:
        try:
            known = resolve_name(self.estimator)().get_params()
        except ImportError, AttributeError, TypeError, ValueError:
            raise InputError(f'Cannot make a "{self.estimator}". Name an installed classifier class.') from None
        for name in (*self.params, *self.space, *self.start, *self.while_searching):
            if name not in known:
                raise InputError(f'{self.estimator} has no parameter "{name}". {did_you_mean(name, known)}')

    def classifier(self, hyperparameters: dict[str, Any], seed: int) -> BaseEstimator:
        classifier = resolve_name(self.estimator)()
        seeded = {"random_state": seed} if "random_state" in classifier.get_params() else {}
        return classifier.set_params(**seeded | self.params | hyperparameters)

    def preprocessing(self, scaler: str) -> list[tuple[str, BaseEstimator]]:
        steps = []
        if not self.trees or scaler == ROW_WISE:
            steps.append(("impute", SimpleImputer(strategy="median", keep_empty_features=True)))
        if make_scaler := SCALERS[scaler]:
            steps.append(("scale", make_scaler()))
        return steps

    def pipeline(self, scaler: str, hyperparameters: dict[str, Any], seed: int) -> Pipeline:
        return Pipeline([*self.preprocessing(scaler), ("model", self.classifier(hyperparameters, seed))])
