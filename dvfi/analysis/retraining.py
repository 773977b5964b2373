"""Whole rules, judged by what a model loses when it is trained again without what they drop."""

from typing import Any

import numpy as np
import pandas as pd

from dvfi.analysis.conformal import NO_CUT, mean_interval
from dvfi.analysis.evidence import LADDER_COLUMNS
from dvfi.analysis.pool import Pool, digests
from dvfi.analysis.safe_cut import CHOICE, OUTCOME, at, outcome, safe_cut

PUBLISHED = "paper"

_VALUES = list(LADDER_COLUMNS[2:])
_ON_COV = ("cov", "cov_relative")
_EXTRAS = ("share_dropped_low", "share_dropped_high", "f1_macro_loss", "log_loss_rise", "other_rungs")


def fit_ladders(pool: Pool, *, tolerance: float, risk: float) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The tables `rules`, `held_out` and `curves` of `Thresholds`."""
    rules, held_out, curves = [], [], []
    ladders = _distinct(pool)
    for name in sorted(set(ladders["ladder"]), key=lambda name: (name == PUBLISHED, "default" not in name, name)):
        ladder = ladders[ladders["ladder"] == name]
        cuts, curve = _mean_curves(ladder)
        summary, each = _fit(name, cuts, curve, tolerance, risk)
        rules.append({"ladder": name, "other_rungs": ladder["dataset"].nunique() - len(each), **summary})
        held_out.append(each.assign(ladder=name))
        curves.append(curve.assign(ladder=name))
    return (
        pd.DataFrame(rules, columns=["ladder", *CHOICE, *OUTCOME, *_EXTRAS]),
        _stacked(held_out, ["ladder", "dataset", "own_cut", "cut", *_VALUES]),
        _stacked(curves, ["ladder", "dataset", "cut", *_VALUES]),
    )


def _distinct(pool: Pool) -> pd.DataFrame:
    """Each split's ladder once, though the run of every model repeats it."""
    runs = pool.runs.assign(rungs=digests(pool.ladders[list(LADDER_COLUMNS)], pool.ladders["run"]).astype("UInt64"))
    runs = runs.drop_duplicates(["dataset", "split", "rungs"])
    ladders = pool.ladders.join(runs["dataset"].astype(str), on="run", how="inner")
    standardised = pool.features.loc[pool.features["standardised"], "run"]
    return ladders[~(ladders["ladder"].isin(_ON_COV) & ladders["run"].isin(standardised))]


def _mean_curves(ladder: pd.DataFrame) -> tuple[np.ndarray, pd.DataFrame]:
    """The rungs that most datasets have, mildest first, and each dataset's means over the splits that have them all."""
    ladder = ladder.fillna({"cut": np.inf})  # the published rule has one rung, and no cut to name it by
    splits = ladder.groupby("run").agg(dataset=("dataset", "first"), cuts=("cut", tuple))
    support = splits.groupby("cuts")["dataset"].nunique().to_dict()
    cuts = max(support, key=lambda cuts: (support[cuts], len(cuts), cuts))
    whole = splits.index[[set(cuts) <= set(own) for own in splits["cuts"]]]
    ladder = ladder[ladder["run"].isin(whole)]
    order = pd.MultiIndex.from_product([sorted(set(ladder["dataset"])), cuts], names=["dataset", "cut"])
    means = ladder.groupby(["dataset", "cut"])[_VALUES].mean(skipna=False).reindex(order)
    return np.array(cuts), means.reset_index().replace({"cut": {np.inf: np.nan}})


def _fit(
    name: str, cuts: np.ndarray, curve: pd.DataFrame, tolerance: float, risk: float
) -> tuple[dict[str, Any], pd.DataFrame]:
    """The ladder's cut, and what each dataset loses at the cut that the others choose."""
    values = {value: curve[value].to_numpy(dtype=float).reshape(-1, len(cuts)) for value in _VALUES}
    dropped, losses = values["share_dropped"], values["f1_weighted_loss"]
    each = pd.DataFrame({"dataset": curve["dataset"].unique()})
    if name == PUBLISHED:  # nothing is fitted, so every dataset is a new one
        places = np.zeros(len(each), dtype=np.intp)
        summary = {"certified": False} | outcome(dropped[:, 0], losses[:, 0], tolerance)
    else:
        fit = safe_cut(cuts, dropped, losses, tolerance=tolerance, risk=risk)
        summary, places = fit.summary, fit.held_out
        each = each.assign(own_cut=fit.own, cut=np.where(places == NO_CUT, np.nan, cuts[places]))
        if len(each) == 1:
            return summary, each
    each = each.assign(**{value: at(matrix, places) for value, matrix in values.items()})
    low, high = mean_interval(each["share_dropped"])
    others = {value: each[value].mean() for value in ("f1_macro_loss", "log_loss_rise")}
    return summary | others | {"share_dropped_low": low, "share_dropped_high": high}, each


def _stacked(frames: list[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    return (pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()).reindex(columns=columns)
