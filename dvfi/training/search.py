"""The search for a scaler and hyperparameters: Optuna over folds, dropping a trial as soon as it falls behind."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import numpy as np
import optuna
import pandas as pd
from numpy.typing import NDArray
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.trial import TrialState
from pydantic import Field, PositiveInt
from sklearn.base import BaseEstimator

from dvfi.data.partition import folds, stratified_sample
from dvfi.data.table import Codes
from dvfi.threads import thread_map
from dvfi.training.models import ModelSpec, Range
from dvfi.training.scores import confusion, label_scores

RANDOM_TRIALS = 6  # before the sampler trusts its model of the scores
SURVIVING_PERCENT = 20.0  # a trial goes on to the next fold only while it is among this best part of the finished ones


@dataclass(frozen=True)
class Tuning:
    trials: PositiveInt
    folds: Annotated[int, Field(ge=2)]
    rows: Annotated[int, Field(ge=50)]  # the search uses a stratified sample of a larger training split


@dataclass(frozen=True, eq=False)
class Winner:
    scaler: str
    hyperparameters: dict[str, Any]
    trials: pd.DataFrame  # number, state, value, folds, scaler, then the hyperparameters
    rows: int  # how many the search used


def search(
    model: ModelSpec,
    scalers: Sequence[str],
    X: NDArray[np.float64],
    y: Codes,
    blocks: Codes | None,
    *,
    tuning: Tuning,
    seed: int,
    threads: int = 1,
) -> Winner:
    """The scaler and hyperparameters with the best weighted F1 over folds. It does not depend on `threads`."""
    rows = stratified_sample(y, tuning.rows, seed)
    parts = folds(y[rows], None if blocks is None else blocks[rows], tuning.folds, seed)
    validation = [_Fold(model, X, y, rows[train], rows[test], seed) for train, test in parts]
    space = {name: _distribution(values) for name, values in model.space.items() if name not in model.params}
    space = {"scaler": CategoricalDistribution(scalers), **space}

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(
        direction="maximize",
        sampler=optuna.samplers.TPESampler(seed=seed, n_startup_trials=RANDOM_TRIALS),
        pruner=optuna.pruners.PercentilePruner(SURVIVING_PERCENT, n_startup_trials=1),
    )
    first = {"scaler": "standard", **model.start}
    study.enqueue_trial({name: value for name, value in first.items() if name in space and _holds(space[name], value)})

    failure = None
    for _ in range(tuning.trials):
        trial = study.ask(space)
        try:
            _validate(study, trial, validation, threads)
        except (ValueError, ArithmeticError) as error:  # such as a network that diverges behind one scaler
            failure = error
            study.tell(trial, state=TrialState.FAIL)
    if failure and not study.get_trials(states=[TrialState.COMPLETE]):
        raise failure
    hyperparameters = study.best_params
    return Winner(hyperparameters.pop("scaler"), hyperparameters, _history(study), len(rows))


class _Fold:
    """One fold, which fits each scaler once for all the trials that use it."""

    def __init__(
        self, model: ModelSpec, X: NDArray[np.float64], y: Codes, train: Codes, test: Codes, seed: int
    ) -> None:
        self.model, self.X, self.y, self.train, self.test, self.seed = model, X, y, train, test, seed
        self.fitted: dict[str, BaseEstimator] = {}

    def weighted_f1(self, scaler: str, **hyperparameters: Any) -> float:
        X_train, X_test = self.X[self.train], self.X[self.test]
        for name, step in self.model.preprocessing(scaler):
            key = name if name == "impute" else scaler
            if key not in self.fitted:
                self.fitted[key] = step.fit(X_train)
            X_train, X_test = self.fitted[key].transform(X_train), self.fitted[key].transform(X_test)
        classifier = self.model.classifier(hyperparameters | self.model.while_searching, self.seed)
        predicted = classifier.fit(X_train, self.y[self.train]).predict(X_test)
        return label_scores(confusion(self.y[self.test], predicted, int(self.y.max()) + 1))["f1_weighted"]


def _validate(study: optuna.Study, trial: optuna.Trial, validation: Sequence[_Fold], threads: int) -> None:
    scores = []
    for fold_score in _fold_scores(trial.params, validation, threads):
        scores.append(fold_score)
        trial.report(float(np.mean(scores)), step=len(scores))
        if len(scores) < len(validation) and trial.should_prune():
            study.tell(trial, state=TrialState.PRUNED)
            return
    study.tell(trial, float(np.mean(scores)))


def _fold_scores(params: dict[str, Any], validation: Sequence[_Fold], threads: int) -> Iterator[float]:
    for start in range(0, len(validation), threads):
        yield from thread_map(partial(_Fold.weighted_f1, **params), validation[start : start + threads], threads)


def _distribution(values: Range) -> BaseDistribution:
    if values.choices or values.low is None or values.high is None:
        return CategoricalDistribution(values.choices or ())
    if isinstance(values.low, int) and isinstance(values.high, int):
        return IntDistribution(values.low, values.high, log=values.log)
    return FloatDistribution(values.low, values.high, log=values.log)


def _holds(distribution: Any, value: Any) -> bool:
    if isinstance(distribution, CategoricalDistribution):
        return value in distribution.choices
    return bool(distribution.low <= value <= distribution.high)


def _history(study: optuna.Study) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "number": trial.number,
            "state": trial.state.name,
            "value": trial.value,
            "folds": len(trial.intermediate_values),
            **trial.params,
        }
        for trial in study.trials
    )
