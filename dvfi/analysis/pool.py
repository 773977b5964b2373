"""Runs pooled into datasets, so that each dataset counts once however often it was run."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from dvfi.analysis.answer import beats_guessing
from dvfi.analysis.evidence import LADDER_COLUMNS, SCORES, Evidence
from dvfi.analysis.findings import MEASURES
from dvfi.errors import InputError
from dvfi.valuation.metrics import METRICS

_IDENTITIES = ("dataset", "fingerprint", "schema")


@dataclass(frozen=True, eq=False)
class Pool:
    """The usable runs, in an order that depends on their content alone.

    Attributes:
        runs: Numbered from 0. `dataset` is a categorical of the merged datasets, `name` is what the run called it,
            and `split` is a digest of the valuation. Each measure has a digest of its values, and a source.
        features: A row a feature, with the number of its `run`. The CoV of a standardised feature is NaN.
        ladders: A row a rung, with the number of its `run`.
        metrics: The valuation metrics that any run has.
    """

    runs: pd.DataFrame
    features: pd.DataFrame
    ladders: pd.DataFrame
    metrics: list[str]
    left_out: dict[str, int]

    @property
    def datasets(self) -> pd.Index:
        return self.runs["dataset"].cat.categories

    def weights(self, *measures: str) -> NDArray[np.float64]:
        """What each run counts for in its dataset, as a witness of these measures.

        Every source model counts the same, and shares its weight between its distinct results. So a repeated run adds
        nothing, and nor does a reference model that several runs quote.
        """
        sources = ["dataset", *(f"{measure}_source" for measure in measures)]
        distinct = ~self.runs.duplicated([*sources, "split", *measures])
        results = distinct.groupby([self.runs[key] for key in sources], dropna=False).transform("sum")
        return np.asarray(distinct / results)

    def by_dataset(self, values: ArrayLike, weights: NDArray[np.float64]) -> pd.Series:
        """The weighted mean of a number that runs have. A run whose number is NaN has no say."""
        values, codes = np.asarray(values, dtype=float), self.runs["dataset"].cat.codes
        weights = weights * ~np.isnan(values)
        total = pd.Series(np.bincount(codes, weights * np.nan_to_num(values)), self.datasets)
        return (total / np.bincount(codes, weights)).dropna()


def pool_runs(evidence: Evidence) -> Pool:
    runs, left_out = _usable(evidence)
    features = evidence.features[evidence.features["run_id"].isin(runs.index)]
    metrics = [metric for metric in METRICS if metric in features and features[metric].notna().any()]
    sources = [f"{measure}_source" for measure in MEASURES]
    by_run = features.reindex(columns=["run_id", *sources]).groupby("run_id")
    runs = runs.assign(
        features=by_run.size(),
        split=digests(features[["feature", *metrics]], features["run_id"]),
        **{measure: digests(features[["feature", measure]], features["run_id"]) for measure in MEASURES},
    ).join(by_run.first())
    runs = runs.sort_values(["dataset", "split", *MEASURES, "model"]).reset_index()

    def numbered(frame: pd.DataFrame) -> pd.DataFrame:
        return frame.assign(run=pd.Index(runs["run_id"]).get_indexer(frame["run_id"])).query("run >= 0")

    standardised = features.get("standardised", pd.Series(False, features.index)).fillna(False).astype(bool)
    features = features.assign(standardised=standardised, cov=features["cov"].mask(standardised))
    features = numbered(features).sort_values(["run", "feature"], ignore_index=True)
    ladders = numbered(evidence.ladders.reindex(columns=["run_id", *LADDER_COLUMNS]))
    return Pool(runs, features, ladders.sort_values("run", kind="stable"), metrics, left_out)


def digests(rows: pd.DataFrame, groups: pd.Series) -> pd.Series:
    """A number for each group, equal for groups of equal rows in any order."""
    return pd.util.hash_pandas_object(rows, index=False).groupby(groups).sum()


def left_out_text(left_out: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in left_out.items())


def _usable(evidence: Evidence) -> tuple[pd.DataFrame, dict[str, int]]:
    """The runs to fit on, by id and under their merged dataset's name, and a count of the others by reason."""
    runs, counts = evidence.runs, Counter(evidence.left_out)
    if len(runs):
        real = runs[~runs["synthetic"]].set_index("run_id")
        # A run that only guesses can still show that two names mean one dataset.
        real = real.assign(name=real["dataset"], dataset=_merged(real))
        runs = real.loc[[_learnt(run) for run in real.to_dict("records")]]
        counts += {"synthetic": len(evidence.runs) - len(real), "no better than guessing": len(real) - len(runs)}
    left_out = dict(sorted((+counts).items()))
    if not len(runs):
        found = f"No run can be used (left out: {left_out_text(left_out)})" if left_out else "There are no runs"
        raise InputError(f"{found}. Record some on real tables with `dvfi run`.")
    return runs.astype({"dataset": "category"}), left_out


def _learnt(run: Mapping[str, float]) -> bool:
    return beats_guessing(run, {name: run[f"majority_{name}"] for name in SCORES})


def _merged(runs: pd.DataFrame) -> pd.Series:
    """Each run's dataset. Runs are linked by a name, a fingerprint or a schema, and a group takes its first name."""
    n = len(runs)
    places = pd.Series(np.arange(n), runs.index)
    # Each run points to the first that shares an identity with it, or to itself where it has none.
    firsts = [places.groupby(runs[key]).transform("min").fillna(places).astype(int) for key in _IDENTITIES]
    links = coo_array((np.ones(n * len(firsts)), (np.tile(places, len(firsts)), np.concatenate(firsts))), (n, n))
    return runs["dataset"].groupby(connected_components(links, directed=False)[1]).transform("min")
