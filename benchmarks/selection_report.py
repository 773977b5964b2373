"""The tables of the selection benchmark."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from benchmarks.selection_trial import LARGE_ROWS, MAX_ROWS, MODELS

TOLERANCE = 1.0  # points of weighted F1
IMBALANCED = 0.1  # the rarest class's share of the rows

type Record = dict[str, Any]  # a line of results
type Cuts = Mapping[str, Mapping[str, float | None]]  # by ladder and dataset

_SCORES = ["dropped", "f1_weighted", "f1_macro", "log_loss"]
_HEADINGS = [
    "Dropped",
    "Losing over 1 point",
    "Worst loss",
    "Mean loss",
    "Mean macro loss",
    "Worst macro loss",
    "Log loss rise",
]


def report(results: pd.DataFrame, rungs: pd.DataFrame, cuts: Cuts) -> str:
    return "\n\n".join(_sections(results, rungs, cuts))


def _sections(results: pd.DataFrame, rungs: pd.DataFrame, cuts: Cuts) -> Iterator[str]:
    capped = results[results["capped"]]
    for model, title in MODELS.items():
        yield _table(f"{title}, at most {MAX_ROWS:,} rows", capped[capped["model"] == model], "rule")
    imbalanced = capped.groupby("dataset")["rarest"].transform("mean") < IMBALANCED
    yield _table(f"XGBoost, a class under {IMBALANCED:.0%}", capped[imbalanced & (capped["model"] == "xgb")], "rule")
    yield _table(f"XGBoost, every row of the tables over {LARGE_ROWS:,}", results[~results["capped"]], "rule")
    for ladder, chosen in cuts.items():
        yield _table(f"Each cut of `{ladder}`", rungs[rungs["capped"] & (rungs["ladder"] == ladder)], "cut")
        counts = pd.Series(chosen).value_counts(dropna=False).items()
        yield f"Cuts chosen by the other datasets: {', '.join(f'{cut} for {count}' for cut, count in counts)}."


def _table(title: str, results: pd.DataFrame, key: str) -> str:
    """A line for each value of `key`. Each dataset counts once, as the mean of its splits."""
    lines = [[key.capitalize(), *_HEADINGS], ["---"] + ["---:"] * len(_HEADINGS)]
    for name, part in results.groupby(key, sort=False):
        dropped, weighted, macro, log_loss = part.groupby("dataset")[_SCORES].mean().to_numpy().T
        points = (f"{value:z.2f}" for value in (weighted.max(), weighted.mean(), macro.mean(), macro.max()))
        losing = str((weighted > TOLERANCE).sum())
        lines.append([str(name), f"{dropped.mean():.1%}", losing, *points, f"{log_loss.mean():z.3f}"])
    table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return f"### {title} ({results['dataset'].nunique()} datasets)\n\n{table}"
