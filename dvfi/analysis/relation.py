"""How the valuation metrics relate to the six measures of importance, and those to each other.

Every function takes a run's `features`, a row a feature. Identifiers that no model saw have no importance, and count
in nothing here.
"""

from collections.abc import Hashable, Mapping
from typing import Any

import pandas as pd

from dvfi.analysis.findings import MEASURES
from dvfi.text import one_line
from dvfi.valuation.metrics import METRICS

FEW_SPLITS = 3
FEW_VALUES = 5
MANY_VALUES = 20
RARE = 0.05
NOTABLE_GAP = 0.2  # of the length of the ranking


def shares(features: pd.DataFrame) -> pd.DataFrame:
    """Each measure's positive part over its sum, by feature: NaN where that sum is 0.

    Gain and cover are means per split, which do not add up, so their shares are of the totals.
    """
    amounts = {measure: features.get(f"total_{measure}", features[measure]) for measure in MEASURES}
    positive = pd.DataFrame(amounts, dtype=float).clip(lower=0).set_axis(pd.Index(features["feature"]))
    return positive / positive.sum()


def ranks(features: pd.DataFrame) -> pd.DataFrame:
    """Each feature's place by each measure, from 1 for the most important. Ties share the better place."""
    return features.set_index("feature")[list(MEASURES)].rank(ascending=False, method="min")


def correlations(features: pd.DataFrame) -> pd.DataFrame:
    """Spearman's correlation of each metric and each measure (rows) with each measure (columns).

    It is NaN where either side is the same for all features, or fewer than three features have both.
    """
    seen = features.dropna(subset=MEASURES, how="all")
    # `corr` would skip an infinite CoV as missing. Its rank is finite.
    ranked = seen[[*METRICS, *MEASURES]].astype(float).rank()
    return ranked.corr(method="spearman", min_periods=3)[list(MEASURES)]


def disagreements(features: pd.DataFrame, n: int = 3) -> pd.DataFrame:
    """The features that gain and frequency rank furthest apart: `gain_rank`, `frequency_rank` and the likely `reason`.

    There are at most `n` that gain favours, and then `n` that frequency does. Only features that the trees split on
    are compared, and only those that one of the two puts in its upper half.
    """
    used = features[features["frequency"] > 0]
    places = ranks(used)[["gain", "frequency"]].dropna().astype(int)
    gap = places["frequency"] - places["gain"]
    notable = (gap.abs() >= max(2, NOTABLE_GAP * len(used))) & (places.min(axis=1) <= (len(used) + 1) / 2)
    widest = gap[notable & (gap > 0)].nlargest(n).index.append(gap[notable & (gap < 0)].nsmallest(n).index)
    rows = used.set_index("feature").loc[widest].to_dict("index")
    reasons = [_seldom_but_well(row) if gap[name] > 0 else _often_but_weakly(row) for name, row in rows.items()]
    return places.loc[widest].add_suffix("_rank").assign(reason=reasons)


def _seldom_but_well(row: Mapping[Hashable, Any]) -> str:
    doubt = " Its gain is a mean of very few splits, and may be chance." if row["frequency"] <= FEW_SPLITS else ""
    return _why_seldom(row) + doubt


def _why_seldom(row: Mapping[Hashable, Any]) -> str:
    if row["top_share"] >= 1 - RARE:
        return "It differs in few rows, so trees seldom need it."
    if row["distinct"] <= FEW_VALUES:
        return f"With {row['distinct']:,.0f} values, it offers few places to split."
    if pd.notna(row["redundant_with"]) and row["redundancy"] >= 0.8:
        return f'It is much like "{one_line(row["redundant_with"], 40)}", which can take its splits.'
    return "A few splits use up what it tells."


def _often_but_weakly(row: Mapping[Hashable, Any]) -> str:
    if row["distinct"] >= MANY_VALUES:
        return f"Its {row['distinct']:,.0f} values offer many places to split, and each split gains little."
    return "Trees use it for many small corrections, each of which gains little."
