"""What one run found, as plain tables and numbers. Reports are drawn from this alone."""

from dataclasses import dataclass, field

import pandas as pd

MEASURES = ("permutation", "shap", "gain", "cover", "frequency", "gini")
REFERENCE_XGB = "reference_xgb"
REFERENCE_RF = "reference_rf"


@dataclass(frozen=True, eq=False)
class Findings:
    """One model on one split of one dataset. It holds no cell of the table, class labels aside.

    Attributes:
        features: The content of `features.parquet`, a row a feature.
        scores: `{precision,recall,f1}_{micro,macro,weighted}` from 0 to 1, and `log_loss`, on the test split.
        majority: The same scores for guessing the majority class.
        seconds: The times `train` (absent for a user's own model) and `shap`.
        rules: By rule name: `share_dropped` (of columns) and `{f1_weighted,f1_macro,log_loss}_change`, which is the
            retrained model's score less the full model's. The changes are absent where nothing could be retrained.
        rule: The name of the rule whose verdict is the answer: `default`, unless the user gave another.
        classes: A row a class: `label`, `train` and `test` (row counts).
        confusion: Test rows, by true class (rows) and predicted class (columns), in the order of `classes`.
        trials: A row an Optuna trial: `number`, `state`, `value`, `scaler`, then the hyperparameters. May be empty.
        winner: The winning scaler and hyperparameters.
        steps: What preparation did, a sentence a step.
        methods: How `shap` and `permutation` were computed, and on what sample, a sentence each.
    """

    dataset: str
    model: str
    seed: int | None
    features: pd.DataFrame
    scores: dict[str, float]
    majority: dict[str, float]
    seconds: dict[str, float]
    rules: dict[str, dict[str, float]]
    rule: str
    classes: pd.DataFrame
    confusion: list[list[int]]
    trials: pd.DataFrame = field(default_factory=pd.DataFrame)
    winner: dict[str, str] = field(default_factory=dict)
    steps: list[str] = field(default_factory=list)
    methods: dict[str, str] = field(default_factory=dict)
    synthetic: bool = False
