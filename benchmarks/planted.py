"""Synthetic runs with planted thresholds. They are not tagged as synthetic, so that a fit will use them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dvfi.analysis.findings import REFERENCE_RF, REFERENCE_XGB
from dvfi.job.files import FEATURES, LADDER
from dvfi.job.result import FORMAT, Result
from dvfi.report.csv import csv_bytes
from dvfi.selection.ladder import LADDERS
from dvfi.valuation.metrics import METRICS

MODELS = ("xgb", "rf", "lr", "mlp", "nb")
SCORES = {"f1_weighted": 0.9, "f1_macro": 0.8, "log_loss": 0.3, "skill": 12.0}
GUESSING = {"f1_weighted": 0.5, "f1_macro": 0.4, "log_loss": 0.69}

_TREES = {"gain": "xgb", "cover": "xgb", "frequency": "xgb", "gini": "rf"}
_UNREAD = {f"reason_{place}": "A real run stores about this many other columns." for place in range(20)}
_REFERENCES = {"xgb": REFERENCE_XGB, "rf": REFERENCE_RF}


@dataclass(frozen=True)
class Planted:
    """A dataset whose features matter only under `variability`, and which every ladder harms after `safe_rungs`."""

    number: int
    variability: float = 0.6
    safe_rungs: int = 2
    n_features: int = 40

    def identity(self, model: str) -> dict[str, str]:
        return {
            "dataset": f"synthetic_{self.number:03}",
            "model": model,
            "fingerprint": f"rows {self.number}",
            "schema": f"columns {self.number}",
        }

    @property
    def train_rows(self) -> int:
        return 500 + 100 * self.number

    def features(self, model: str = "xgb", seed: int = 0) -> pd.DataFrame:
        n, rng = self.n_features, np.random.default_rng([self.number, seed])
        names = [f"feature_{place}" for place in range(n)]
        table = {"feature": names, "column": names, "kind": np.resize(["number", "category", "flag", "date"], n)}
        table |= {metric: rng.random(n) for metric in METRICS}
        table |= {"cov": rng.lognormal(0, 2, n), "standardised": np.zeros(n, dtype=bool)}
        table["variability"][0] = self.variability - 0.005  # a strong feature just inside pins the threshold down
        worth = np.append(n / 2, rng.exponential(size=n - 1)) * (table["variability"] < self.variability)
        for place, measure in enumerate(("permutation", "shap", *_TREES)):
            owner = _TREES.get(measure, model)
            noise = np.random.default_rng(
                [self.number, seed, place, MODELS.index(model), 1] if owner == model else place
            )
            table[measure] = worth * noise.uniform(0.8, 1.2, n)
            table[f"{measure}_source"] = model if owner == model else _REFERENCES[owner]
        return pd.DataFrame(table | {"total_gain": 10 * table["gain"], "total_cover": 10 * table["cover"]})

    def ladder(self, seed: int = 0) -> pd.DataFrame:
        rows = [("paper", np.nan, 0.2, 4.0)] + [
            (name, cut, (place + 1) / (len(ladder.cuts) + 1), 0.0 if place < self.safe_rungs else 3.0)
            for name, ladder in LADDERS.items()
            for place, cut in enumerate(ladder.cuts)
        ]
        table = pd.DataFrame(rows, columns=["ladder", "cut", "share_dropped", "f1_weighted_loss"])
        loss = table["f1_weighted_loss"] + np.random.default_rng([self.number, seed]).uniform(-0.3, 0.3, len(table))
        return table.assign(f1_weighted_loss=loss, f1_macro_loss=1.5 * loss, log_loss_rise=loss / 100)

    def result(self, model: str = "xgb", seed: int = 0) -> Result:
        """What a run would hand to the store, down to the format tag."""
        features = self.features(model, seed).assign(**_UNREAD)
        return Result(
            f"synthetic_{self.number:03} {model}",
            tags={f"dvfi.{key}": value for key, value in self.identity(model).items()} | {"dvfi.format": str(FORMAT)},
            params={"seed": str(seed), "rows.train": str(self.train_rows)},
            metrics=SCORES | {f"majority_{name}": value for name, value in GUESSING.items()},
            files={FEATURES: features.to_parquet(index=False), LADDER: csv_bytes(self.ladder(seed))},
        )


def results(datasets: Sequence[Planted], models: Sequence[str] = ("xgb",), seeds: int = 1) -> Iterator[Result]:
    return (dataset.result(model, seed) for dataset in datasets for seed in range(seeds) for model in models)
