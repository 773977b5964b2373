"""How well the metrics predict importance across datasets, and whether the paper's side claims hold."""

from collections.abc import Iterator
from itertools import combinations, product

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dvfi.analysis.conformal import mean_interval
from dvfi.analysis.findings import MEASURES
from dvfi.analysis.pool import Pool

PAIRS = (("permutation", "shap"), ("gain", "cover"), ("frequency", "gini"))

_FEWEST_FEATURES = 3
_SUMMARY = ["datasets", "correlation", "low", "high"]


def correlate(pool: Pool) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The tables `correlations` and `agreement` of `Thresholds`."""
    ranks = _Ranks(pool.features[pool.features[list(MEASURES)].notna().any(axis=1)], len(pool.runs))

    def summary(first: str, second: str, weights: NDArray[np.float64]) -> tuple[float, ...]:
        each = pool.by_dataset(ranks.correlation(first, second), weights)
        return len(each), each.mean(), *mean_interval(each)

    weights = {measure: pool.weights(measure) for measure in MEASURES}
    correlations = [(*pair, *summary(*pair, weights[pair[1]])) for pair in product(pool.metrics, MEASURES)]
    agreement = [(*pair, *summary(*pair, pool.weights(*pair))) for pair in combinations(MEASURES, 2)]
    return (
        pd.DataFrame(correlations, columns=["metric", "measure", *_SUMMARY]),
        pd.DataFrame(agreement, columns=["measure", "other", *_SUMMARY]),
    )


def check_claims(agreement: pd.DataFrame, published: pd.DataFrame, *, tolerance: float, risk: float) -> pd.DataFrame:
    """The table `claims` of `Thresholds`."""
    negative = published[published["rule"] == "negative_cov"]
    rows = [*_pair_claims(agreement), ("Negative CoV means unimportant", *_negative_claim(negative, tolerance, risk))]
    return pd.DataFrame(rows, columns=["claim", "verdict", "evidence"])


def _name(measure: str) -> str:
    return {"shap": "SHAP", "gini": "Gini"}.get(measure, measure)


def _pair_claims(agreement: pd.DataFrame) -> Iterator[tuple[str, str, str]]:
    """Two measures are a pair if each ranks features more like the other than like any third."""
    known = agreement.dropna(subset="correlation").set_index(["measure", "other"])["correlation"]
    for pair in PAIRS:
        claim = f"{pair[0].capitalize()} pairs with {_name(pair[1])}"
        rivals = known[[len(set(pair) & set(other)) == 1 for other in known.index]]
        if pair not in known.index or rivals.empty:
            yield claim, "untested", "No dataset has enough features that differ in importance."
            continue
        evidence = (
            f"Their ranks correlate at {known[pair]:.2f}, against {rivals.max():.2f} for {_title(rivals.idxmax())}."
        )
        yield claim, "holds" if known[pair] > rivals.max() else "fails", evidence


def _title(pair: tuple[str, str]) -> str:
    return " and ".join(map(_name, pair))


def _negative_claim(negative: pd.DataFrame, tolerance: float, risk: float) -> tuple[str, str]:
    if negative.empty:
        return "untested", "No feature has a negative CoV, standardised ones aside."
    rates = negative["harmed"] / negative["datasets"]
    worst = negative.loc[rates.idxmax()]
    return "holds" if rates.max() <= risk else "fails", (
        f"Such features hold over {tolerance:.0%} of the {_name(worst['measure'])} importance "
        f"in {worst['harmed']} of the {worst['datasets']} datasets that have any."
    )


class _Ranks:
    """Spearman's correlation within every run at once: thousands of runs are too many to take one by one."""

    def __init__(self, features: pd.DataFrame, n_runs: int) -> None:
        self.features, self.n_runs, self.runs = features, n_runs, features["run"].to_numpy()
        self.known: dict[tuple[str, bytes], NDArray[np.float64]] = {}

    def correlation(self, first: str, second: str) -> NDArray[np.float64]:
        """By run, over the features that have both. NaN where they are too few, or either is constant."""
        both = (self.features[first].notna() & self.features[second].notna()).to_numpy()
        runs, x, y = self.runs[both], self._centred(first, both), self._centred(second, both)
        n, xy, xx, yy = (np.bincount(runs, terms, self.n_runs) for terms in (None, x * y, x * x, y * y))
        defined = (n >= _FEWEST_FEATURES) & (xx * yy > 0)
        return np.divide(xy, np.sqrt(xx * yy), out=np.full(self.n_runs, np.nan), where=defined)

    def _centred(self, column: str, among: NDArray[np.bool_]) -> NDArray[np.float64]:
        key = column, among.tobytes()
        if key not in self.known:
            runs = self.runs[among]
            ranks = self.features[column][among].groupby(runs).rank().to_numpy()
            self.known[key] = ranks - (np.bincount(runs)[runs] + 1) / 2
        return self.known[key]
