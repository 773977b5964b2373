"""Why a feature is kept or dropped, in plain words. Each function takes the feature's row of the valuation."""

from collections.abc import Collection, Hashable, Mapping
from typing import Any

import pandas as pd

from dvfi.data.table import Kind
from dvfi.valuation.metrics import METRICS
from dvfi.valuation.stake import FULL_WORTH

type Row = Mapping[Hashable, Any]

SIGNIFICANT = 0.01
NEARLY_CONSTANT = 0.9
GIVES_AWAY = 0.9
RARE_CLASS = 5  # among classes of equal size, the ratio that this bounds is at most 1 / ln 2
IN_DOUBT = "too few rows to rule it out"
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
        return _little_at_stake(row)
    if metric == "novelty":
        if row["top_share"] >= NEARLY_CONSTANT and row["redundancy"] < row["top_share"]:
            return f"nearly constant: {_percent(row['top_share'])} of rows are alike"
        other = row["redundant_with"]
        return "mostly follows from " + (f'"{other}"' if pd.notna(other) else "the kept columns")
    side = "above" if METRICS[metric].drop == "high" else "below"
    return f"{METRICS[metric].label} of {row[metric]:.3g} is at or {side} the cut of {threshold:.3g}"


def kept(row: Row, metrics: Collection[str]) -> str:
    """Why a feature passes a rule's cuts on these metrics."""
    if "stake" in metrics:
        return _much_at_stake(row)
    if "novelty" in metrics:
        return "varies in a way that other columns do not"
    return "no cut of the rule drops it"


def asked_for(row: Row) -> str:
    return f"kept as asked, but {LEAK}" if row["leak"] else "kept as asked"


def last_left(row: Row) -> str:
    return "kept so that one column is left" + (f", but {LEAK}" if row["leak"] else "")


def _little_at_stake(row: Row) -> str:
    if row["p_value"] >= SIGNIFICANT:
        return "no sign of a link to the target"
    second_hand = row["conditional_information"] < row["information"] / 2
    if second_hand and pd.notna(row["given"]):
        return f'adds little to what "{row["given"]}" tells about the target'
    if second_hand or row["overlap"] > 1 - FULL_WORTH:
        return "adds little to what the kept columns tell about the target"
    return "tells too little about the target"


def _much_at_stake(row: Row) -> str:
    if row["class_information"] > GIVES_AWAY:
        return "gives the target away: check that it is known before the target is"
    if row["pair_information"] > row["information"]:
        return f'tells about the target together with "{row["partner"]}"'
    if row["class_information"] > RARE_CLASS * row["information"]:
        return "helps to tell a rare class from the others"
    return "tells about the target" if row["p_value"] < SIGNIFICANT else IN_DOUBT


def _percent(share: float) -> str:
    """Rounded down, so that a column that varies never reads as 100%."""
    return f"{int(share * 1000) / 10:g}%"
