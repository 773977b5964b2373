"""One run's findings, cut down to what the sections of its page show."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from dvfi.analysis.findings import MEASURES, Findings
from dvfi.analysis.relation import shares

RANKED = 12
CLASSES = 20
COMPARED = 15
METRICS_SHOWN = ("variability", "cov", "entropy", "top_share", "missing_share", "redundancy", "information")


@dataclass(frozen=True)
class Bar:
    """A feature in a ranking. Lengths are from 0 to 1, and `low` to `high` is two standard errors either way."""

    feature: str
    place: int  # in the run's features, so that the page can mark it in all six rankings
    value: float
    error: float
    length: float
    low: float
    high: float


@dataclass(frozen=True)
class Ranking:
    measure: str
    source: str
    bars: list[Bar]
    more: int  # other features above zero


def rankings(features: pd.DataFrame) -> list[Ranking]:
    return [_ranking(features.reset_index(drop=True), measure) for measure in MEASURES]


def _ranking(features: pd.DataFrame, measure: str) -> Ranking:
    positive = features[measure][features[measure] > 0]
    top = positive.nlargest(RANKED)
    errors = 2 * features.get(f"{measure}_std_error", pd.Series(np.nan, features.index))[top.index]
    full = (top + errors.fillna(0)).max()
    bars = [
        Bar(features["feature"][i], i, value, error, value / full, max(value - error, 0) / full, (value + error) / full)
        for i, value, error in zip(top.index, top, errors, strict=True)
    ]
    return Ranking(measure, features[f"{measure}_source"].iloc[0], bars, len(positive) - len(top))


def shap_by_model(runs: Sequence[Findings]) -> pd.DataFrame:
    """The SHAP shares of the features that the models lean on most, a column a model."""
    table = pd.DataFrame({run.model: shares(run.features)["shap"] for run in runs})
    mean = table.mean(axis=1)
    return table.loc[mean[mean > 0].nlargest(COMPARED).index]


def confusion(findings: Findings) -> list[dict[str, Any]]:
    """A row for each of the largest classes: its `counts` by predicted class, and those that went `elsewhere`."""
    counts = np.array(findings.confusion)
    shown = np.sort(np.argsort(-counts.sum(axis=1), kind="stable")[:CLASSES])
    return [
        {
            **findings.classes.iloc[i].to_dict(),
            "counts": counts[i, shown].tolist(),
            "elsewhere": int(counts[i].sum() - counts[i, shown].sum()),
            "recall": counts[i, i] / counts[i].sum() if counts[i].any() else None,
        }
        for i in shown
    ]


def history(trials: pd.DataFrame) -> dict[str, Any] | None:
    """The search as a chart: each scored trial's `x` and `y` from 0 to 1, and the height of the `best` so far."""
    if trials.empty or trials["value"].isna().all():
        return None
    scored = trials[["number", "state", "value"]].dropna().astype({"value": float})
    low, high = np.floor(100 * scored["value"].min()) / 100, np.ceil(100 * scored["value"].max()) / 100
    low = min(low, high - 0.01)
    y = (scored["value"] - low) / (high - low)
    x = (scored["number"] + 0.5) / (trials["number"].max() + 1)
    scored = scored.assign(x=x, y=y, best=y.where(scored["state"] == "COMPLETE").cummax())
    return {
        "trials": scored.to_dict("records"),
        "steps": scored.dropna().to_dict("records"),
        "low": low,
        "high": high,
        "states": trials["state"].value_counts().to_dict(),
    }


def feature_rows(findings: Findings) -> list[dict[str, Any]]:
    """Every feature, the largest SHAP share first."""
    features = findings.features.set_index("feature")
    verdict = {name: features[f"{name}_{findings.rule}"] for name in ("keep", "reason")}
    table = features[["column", "kind", *METRICS_SHOWN]].assign(**verdict).join(shares(findings.features))
    return table.sort_values("shap", ascending=False, kind="stable").reset_index().to_dict("records")
