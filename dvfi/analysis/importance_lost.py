"""Cuts on one metric at a time, judged by the share of a model's importance that lies in what they drop."""

from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dvfi.analysis.findings import MEASURES
from dvfi.analysis.pool import Pool
from dvfi.analysis.relation import shares
from dvfi.analysis.safe_cut import CHOICE, OUTCOME, Matrix, outcome, safe_cut
from dvfi.selection.rule import PAPER
from dvfi.valuation.metrics import METRICS

ALL_KINDS = "all"
FORMS = ("absolute", "relative")

# Fixed before any data is seen: 0, every number of two digits from 0.0001 to 9,900, the last steps to 1, the paper's.
GRID = np.unique(
    [
        0,
        *(float(f"{digits}e{power}") for power in range(-5, 3) for digits in range(10, 100)),
        *(0.995, 0.998, 0.999, 0.9999),
        *(cut.value for cut in PAPER.cuts),
    ]
)


def fit_cuts(pool: Pool, *, tolerance: float, risk: float) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The tables `cuts` and `own_cuts` of `Thresholds`."""
    features, rows, own = pool.features, [], []
    kinds = {ALL_KINDS: np.ones(len(features), dtype=bool)}
    kinds |= {kind: (features["kind"] == kind).to_numpy() for kind in sorted(set(features["kind"]))}
    witnesses = {measure: _Witnesses(pool, measure) for measure in MEASURES}
    for metric, form in product(pool.metrics, FORMS):
        values = (features[metric] if form == "absolute" else _relative(features, metric)).to_numpy()
        cuts, rungs = _rungs(values, metric, form)
        known = features[metric].notna().to_numpy()
        for measure, (kind, of_kind) in product(MEASURES, kinds.items()):
            datasets, dropped, lost = witnesses[measure].curves(known & of_kind, rungs, len(cuts))
            if not len(datasets):
                continue
            # Past the cut that drops all that can be dropped, there is no evidence for a bolder one.
            stop = dropped.sum(axis=0).argmax() + 1
            fit = safe_cut(cuts[:stop], dropped[:, :stop], lost[:, :stop], tolerance=tolerance, risk=risk)
            labels = {"metric": metric, "form": form, "measure": measure}
            rows.append({**labels, "kind": kind, **fit.summary})
            if kind == ALL_KINDS:
                own += [(*labels.values(), name, cut) for name, cut in zip(datasets, fit.own, strict=True)]
    return (
        pd.DataFrame(rows, columns=["metric", "form", "measure", "kind", *CHOICE, *OUTCOME]),
        pd.DataFrame(own, columns=["metric", "form", "measure", "dataset", "own_cut"]),
    )


def judge_published(pool: Pool, *, tolerance: float) -> pd.DataFrame:
    """The table `published` of `Thresholds`."""
    features, rows = pool.features, []
    published = np.logical_or.reduce([cut.drops(features) for cut in PAPER.cuts])
    negative = (features["cov"] < 0).to_numpy()
    for measure in MEASURES:
        witnesses = _Witnesses(pool, measure)
        for rule, drops in (("paper", published), ("negative_cov", negative)):
            _, dropped, lost = witnesses.curves(np.ones_like(drops), np.where(drops, 0, 1), 1)
            # A dataset with no negative CoV says nothing about that claim.
            tested = (dropped[:, 0] > 0) | (rule == "paper")
            if tested.any():
                rows.append(
                    {"rule": rule, "measure": measure, **outcome(dropped[tested, 0], lost[tested, 0], tolerance)}
                )
    table = pd.DataFrame(rows, columns=["rule", "measure", *OUTCOME])
    return table.sort_values("rule", ascending=False, kind="stable", ignore_index=True)


class _Witnesses:
    """The features whose share of one measure is known, in the runs that count for it."""

    def __init__(self, pool: Pool, measure: str) -> None:
        features, self.datasets, self.weights = pool.features, pool.datasets, pool.weights(measure)
        runs, of_all_runs = features["run"].to_numpy(), shares(features)[measure]
        of_own_run = (of_all_runs / of_all_runs.groupby(runs).transform("sum")).to_numpy()
        self.rows = np.flatnonzero(~np.isnan(of_own_run) & (self.weights[runs] > 0))
        self.runs, self.shares = runs[self.rows], of_own_run[self.rows]
        self.dataset_of = pool.runs["dataset"].cat.codes.to_numpy(dtype=np.intp)

    def curves(self, among: NDArray[np.bool_], rungs: NDArray[np.intp], n_cuts: int) -> tuple[pd.Index, Matrix, Matrix]:
        """The datasets that have such features, and at each cut their means of the share dropped and importance lost.

        `rungs` holds the first cut that drops each feature, or `n_cuts` if none does.
        """
        chosen = np.flatnonzero(among[self.rows])
        runs, n_datasets = self.runs[chosen], len(self.datasets)
        sizes = np.bincount(runs, minlength=len(self.weights))
        totals = np.bincount(self.dataset_of, self.weights * (sizes > 0))
        cells = self.dataset_of[runs] * (n_cuts + 1) + rungs[self.rows[chosen]]
        present = totals > 0

        def cumulative(parts: NDArray[np.float64]) -> Matrix:
            sums = np.bincount(cells, parts * self.weights[runs], n_datasets * (n_cuts + 1)).reshape(n_datasets, -1)
            return sums[present, :-1].cumsum(axis=1) / totals[present, None]

        return self.datasets[present], cumulative(1 / sizes[runs]), cumulative(self.shares[chosen])


def _relative(features: pd.DataFrame, metric: str) -> pd.Series:
    """Each value's position between its table's smallest and largest finite values. With no range, there is none."""
    finite = features[metric].where(np.isfinite(features[metric])).groupby(features["run"])
    low, high = finite.transform("min"), finite.transform("max")
    return (features[metric] - low) / (high - low).where(high > low)


def _rungs(values: NDArray[np.float64], metric: str, form: str) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """The cuts, mildest first, and for each value the first that drops it. NaN sorts past the last."""
    grid = GRID if form == "absolute" else GRID[GRID <= 1]
    if METRICS[metric].drop == "low":
        return grid, np.searchsorted(grid, values)
    return grid[::-1], np.searchsorted(-grid[::-1], -values)
