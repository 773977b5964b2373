"""What many runs found, as plain tables. Thresholds are fitted on this alone."""

from dataclasses import dataclass, field

import pandas as pd

from dvfi.analysis.findings import MEASURES
from dvfi.valuation.metrics import METRICS

SCORES = ("f1_weighted", "f1_macro", "log_loss")
NEEDED_COLUMNS = frozenset({"feature", "kind", "variability", "cov", *MEASURES})
FEATURE_COLUMNS = NEEDED_COLUMNS | {
    *METRICS,
    *("column", "standardised", "total_gain", "total_cover"),
    *(f"{measure}_source" for measure in MEASURES),
}
LADDER_COLUMNS = ("ladder", "cut", "share_dropped", "f1_weighted_loss", "f1_macro_loss", "log_loss_rise")


@dataclass(frozen=True, eq=False)
class Evidence:
    """The whole runs of a store.

    Attributes:
        runs: A row a run: `run_id`, `dataset`, `model`, `fingerprint`, `schema`, `synthetic`, `train_rows`, `skill`,
            then `f1_weighted`, `f1_macro` and `log_loss`, and the same three with the prefix `majority_`.
        features: The metrics and measures of every run's `features.parquet`, with its `run_id`.
        ladders: Every run's `ladder.csv`, with its `run_id`. A run that could not retrain has no rows here.
        left_out: How many other runs there were, by reason.
    """

    runs: pd.DataFrame
    features: pd.DataFrame
    ladders: pd.DataFrame
    left_out: dict[str, int] = field(default_factory=dict)
