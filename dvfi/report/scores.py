"""The paper's Table 2, from a row a run."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import pandas as pd

from dvfi.analysis.answer import headline, merit
from dvfi.analysis.findings import Findings

type Row = dict[str, Any]


def score_row(findings: Findings) -> Row:
    return {"dataset": findings.dataset, "model": findings.model, "seed": findings.seed, **headline(findings)}


def by_model(rows: Iterable[Row]) -> list[Row]:
    """A row a model, the best first: the means of its runs, their number `runs`, and `f1_low` and `f1_high`."""
    runs = defaultdict(list)
    for row in rows:
        runs[row["model"]].append(row)
    return [_mean(model, runs[model]) for model in sorted(runs, key=lambda model: merit(runs[model]), reverse=True)]


def _mean(model: str, runs: list[Row]) -> Row:
    table = pd.DataFrame(runs).drop(columns=["dataset", "model", "seed"], errors="ignore")
    spread = {"f1_low": table["f1_weighted"].min(), "f1_high": table["f1_weighted"].max()}
    return {**table.mean().to_dict(), **spread, "model": model, "runs": len(runs)}
