"""The figures, the scores and the page of a study, made in one pass over its runs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from dvfi.analysis import answer
from dvfi.analysis.findings import MEASURES, Findings
from dvfi.analysis.relation import correlations
from dvfi.report.csv import csv_bytes
from dvfi.report.dataset import LABELS, dataset_page, subject
from dvfi.report.page import render, short
from dvfi.report.scatter import figure_files, points
from dvfi.report.scores import Row, by_model, score_row

MAX_POINTS = 20_000


def study_files(findings: Iterable[Findings], failures: Sequence[str] = ()) -> dict[str, bytes]:
    """The files that compare one or more runs. `failures` has a line for each run that has no findings.

    Scores count every run. Figures and rankings show each model's first run on each dataset.
    """
    rows: dict[str, list[Row]] = defaultdict(list)
    digests: dict[tuple[str, str], _Digest] = {}
    first_runs: dict[str, Findings] = {}
    cloud = _Cloud()
    for run in findings:
        rows[run.dataset].append(score_row(run))
        if (run.dataset, run.model) not in digests:
            digests[run.dataset, run.model] = _Digest.of(run)
            cloud.add(run)
            # Whole runs are held only while the study may still be of one dataset.
            first_runs = first_runs | {run.model: run} if len(rows) == 1 else {}

    every_row = [row for own in rows.values() for row in own]
    if first_runs:
        figures = figure_files(cloud.points(), subject(next(iter(first_runs.values()))))
        page = dataset_page(first_runs, every_row, figures, failures)
    else:
        drawn = cloud.points()
        names = drawn["dataset"].map(lambda name: short(name, 15)) + ": " + drawn["feature"]
        figures = figure_files(drawn.assign(feature=names), f"{len(rows):,} datasets")
        page = _overview(rows, digests, figures=figures, failures=failures, thinned=cloud.thinned)
    related = pd.concat({key: digest.correlations for key, digest in digests.items()})
    return {
        **figures,
        "scores.csv": csv_bytes(pd.DataFrame(every_row).astype({"seed": "Int64"})),
        "correlations.csv": csv_bytes(related.reset_index(names=["dataset", "model", "metric"])),
        "report.html": page,
    }


@dataclass(frozen=True, eq=False)
class _Digest:
    """What a page about many datasets needs of a run. Its size does not depend on the run's."""

    name: str
    rule: str
    columns: int
    top: list[str]
    warnings: list[str]
    correlations: pd.DataFrame

    @classmethod
    def of(cls, run: Findings) -> Self:
        top, columns = answer.top_features(run, 3).index.tolist(), run.features["column"].nunique()
        return cls(subject(run), run.rule, columns, top, answer.warnings(run), correlations(run.features))


class _Cloud:
    """The points of the figures. A model counts once a dataset, though several runs share a reference model."""

    def __init__(self) -> None:
        self.parts: list[pd.DataFrame] = []
        self.sources: dict[str, set[str]] = defaultdict(set)
        self.thinned = False
        self.random = np.random.default_rng(0)

    def add(self, run: Findings) -> None:
        new = points(run)
        new = new[~new["source"].isin(self.sources[run.dataset])]
        self.sources[run.dataset].update(new["source"])
        # Priority sampling: important features, and those of narrow tables, are the last to be left out.
        weight = new[list(MEASURES)].max(axis=1).fillna(0) + 1 / len(run.features)
        self.parts.append(new.assign(dataset=run.dataset, priority=weight / self.random.random(len(new))))
        if sum(map(len, self.parts)) > 2 * MAX_POINTS:
            self.parts = [self.points()]

    def points(self) -> pd.DataFrame:
        table = pd.concat(self.parts, ignore_index=True)
        self.thinned |= len(table) > MAX_POINTS
        return table.nlargest(MAX_POINTS, "priority").sort_index()


def _overview(rows: dict[str, list[Row]], digests: dict[tuple[str, str], _Digest], **context: Any) -> bytes:
    """Each dataset counts once, through its best model."""
    ranked = {dataset: by_model(own) for dataset, own in rows.items()}
    best = [digests[dataset, models[0]["model"]] for dataset, models in ranked.items()]
    winners = pd.DataFrame([models[0] for models in ranked.values()])
    related = pd.concat([digest.correlations for digest in best])
    return render(
        "overview.html",
        runs=sum(map(len, rows.values())),
        datasets=list(zip(best, ranked.values(), strict=True)),
        models=by_model(model for models in ranked.values() for model in models),
        wins=Counter(winners["model"]),
        rules={rule: _outcome(winners, rule) for rule in dict.fromkeys([best[0].rule, "paper"])},
        correlations=related.groupby(level=0, sort=False).median(),
        labels=LABELS,
        **context,
    )


def _outcome(winners: pd.DataFrame, rule: str) -> dict[str, float]:
    """What a rule drops and costs across the datasets."""
    table = winners.reindex(columns=[f"rule_{rule}_share_dropped", f"rule_{rule}_f1_weighted_change"])
    share, change = (values.dropna() for _, values in table.items())
    return {
        "share": share.mean(),
        "retrained": len(change),
        "losing": int((change < -0.01).sum()),
        "median": change.median(),
        "worst": change.min(),
    }
