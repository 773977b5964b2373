"""Two models with fixed settings: they supply the tree measures that a run's model lacks, and judge cuts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier
from xgboost import XGBClassifier

from dvfi.data.split import Split
from dvfi.data.table import Codes
from dvfi.threads import thread_map
from dvfi.training.scores import Scores, majority_guess, score

JUDGED = ("f1_weighted", "f1_macro", "log_loss")


def reference_xgb(seed: int) -> XGBClassifier:
    return XGBClassifier(n_estimators=70, max_depth=4, n_jobs=1, random_state=seed)


def reference_forest(seed: int, threads: int) -> RandomForestClassifier:
    return RandomForestClassifier(n_estimators=100, n_jobs=threads, random_state=seed)


def model_inputs(split: Split) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The training and test features that a model may see."""
    train, test = (split.encoder.matrix(table.without(split.hidden)) for table in (split.train, split.test))
    return train, test


@dataclass
class Retrainer:
    """Scores one kind of model on a split, trained without some features. Each set of features is trained once."""

    split: Split
    make_model: Callable[[], Any]
    known: dict[frozenset[str], Scores] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.X_train, self.X_test = model_inputs(self.split)

    def __call__(self, dropped: frozenset[str]) -> Scores:
        dropped = self.visible(dropped)
        if dropped not in self.known:
            self.known[dropped] = score(self.split.y_test, self.probabilities(dropped))
        return self.known[dropped]

    def visible(self, features: frozenset[str]) -> frozenset[str]:
        return features.intersection(self.X_train.columns)

    def probabilities(self, dropped: frozenset[str]) -> NDArray[np.float64]:
        """On the test rows. With no feature left, they are the majority-class guess."""
        split, kept = self.split, ~self.X_train.columns.isin(dropped)
        if not kept.any():
            return majority_guess(split.y_train, len(split.y_test), len(split.classes))
        seen, y = np.unique(split.y_train, return_inverse=True)
        model = self.make_model().fit(self.X_train.to_numpy()[:, kept], y)
        return widen(model.predict_proba(self.X_test.to_numpy()[:, kept]), seen, len(split.classes))


def widen(probabilities: NDArray[Any], seen: Codes, n_classes: int) -> NDArray[np.float64]:
    """Probabilities of all classes, from those of the classes that a model has seen."""
    wide = np.zeros((len(probabilities), n_classes))
    wide[:, seen] = probabilities[:, : len(seen)]  # XGBoost gives two even for one class
    return wide


def changes(full: Scores, reduced: Scores) -> Scores:
    return {f"{name}_change": reduced[name] - full[name] for name in JUDGED}


def retraining_losses(split: Split, dropped: Sequence[frozenset[str]], seed: int, n_jobs: int | None) -> pd.DataFrame:
    """What the reference XGBoost loses without each set of features: F1 in points, and log loss in nats."""
    retrain = Retrainer(split, lambda: reference_xgb(seed))
    thread_map(retrain, {frozenset(), *map(retrain.visible, dropped)}, n_jobs)
    change = pd.DataFrame([changes(retrain(frozenset()), retrain(features)) for features in dropped])
    return pd.DataFrame(
        {
            "f1_weighted_loss": 0 - 100 * change["f1_weighted_change"],
            "f1_macro_loss": 0 - 100 * change["f1_macro_change"],
            "log_loss_rise": change["log_loss_change"],
        }
    )
