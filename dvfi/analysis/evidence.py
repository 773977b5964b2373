"""What many runs found, as plain tables. Thresholds are fitted on this alone."""

from dataclasses import dataclass, field

import pandas as pd

from dvfi.analysis.findings import MEASURES

SCORES = ("f1_weighted", "f1_macro", "log_loss")
FEATURE_COLUMNS = ("feature", "kind", "variability", "cov", *MEASURES)  # the least that a fit needs
LADDER_COLUMNS = ("ladder", "cut", "share_dropped", "f1_weighted_loss", "f1_macro_loss", "log_loss_rise")


@dataclass(frozen=True, eq=False)
class Evidence:
    """The whole runs of a store.

    Attributes:
        runs: A row a run: `run_id`, `dataset`, `model`, `fingerprint`, `schema`, `synthetic`, `train_rows`,
            then `f1_weighted`, `f1_macro` and `log_loss`, and the same three with the prefix `majority_`.
        features: Every run's `features.parquet`, with its `run_id`.
        ladders: Every run's `ladder.csv`, with its `run_id`. A run that could not retrain has no rows here.
        left_out: How many other runs there were, by reason.
    """

    runs: pd.DataFrame
    features: pd.DataFrame
    ladders: pd.DataFrame
    left_out: dict[str, int] = field(default_factory=dict)
