"""Why a feature is kept or dropped, in plain words. Each function takes the feature's row of the valuation."""

from collections.abc import Hashable, Mapping
from typing import Any

import pandas as pd

from dvfi.data.table import Kind
from dvfi.valuation.metrics import METRICS

Row = Mapping[Hashable, Any]

SIGNIFICANT = 0.01
NEARLY_CONSTANT = 0.9
LEAK = "it predicts the target, which is a leak"


def free_to_drop(row: Row) -> str | None:
    """Why no model needs this feature, if that is so."""
    if row["distinct"] <= 1:
        return "empty" if row["missing_share"] == 1 else "the same value in every row"
    if row["kind"] == Kind.IDENTIFIER:
        return f"an identifier, and {LEAK}" if row["leak"] else "an identifier"
    if pd.notna(row["duplicate_of"]):
        return f'a duplicate of "{row["duplicate_of"]}"'
    return None


def dropped(row: Row, metric: str, threshold: float) -> str:
    """Why a cut on `metric` drops this feature."""
    if metric == "stake":
        if row["information"] > threshold and pd.notna(row["given"]):
            return f'adds little to what "{row["given"]}" tells about the target'
        return (
            "tells too little about the target" if row["p_value"] < SIGNIFICANT else "no sign of a link to the target"
        )
    if metric == "novelty":
        if row["top_share"] >= NEARLY_CONSTANT and row["redundancy"] < row["top_share"]:
            return f"nearly constant: {_percent(row['top_share'])} of rows are alike"
        other = row["redundant_with"]
        return "mostly follows from " + (f'"{other}"' if pd.notna(other) else "the kept columns")
    side = "above" if METRICS[metric].drop == "high" else "below"
    return f"{METRICS[metric].label} of {row[metric]:.3g} is at or {side} the cut of {threshold:.3g}"


def kept(row: Row, thresholds: Mapping[str, float]) -> str:
    """Why a feature passes all of a rule's cuts."""
    if "stake" in thresholds:
        if row["pair_information"] > max(row["information"], thresholds["stake"]):
            return f'tells about the target together with "{row["partner"]}"'
        if row["class_information"] > 0 and row["conditional_information"] <= thresholds["stake"]:
            return "helps to tell a rare class from the others"
        if row["p_value"] < SIGNIFICANT:
            return "tells about the target"
        return "too few rows to rule it out"
    if "novelty" in thresholds:
        return "varies in a way that other columns do not"
    return "no cut of the rule drops it"


def asked_for(row: Row) -> str:
    return f"kept as asked, but {LEAK}" if row["leak"] else "kept as asked"


def last_left(row: Row) -> str:
    return "kept so that one column is left" + (f", but {LEAK}" if row["leak"] else "")


def _percent(share: float) -> str:
    """Rounded down, so that a column that varies never reads as 100%."""
    return f"{int(share * 1000) / 10:g}%"
