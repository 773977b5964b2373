"""What the default rule drops and what that costs, beside other ways to choose columns. It also fits that rule.

python -m benchmarks.selection --catalog FILE [--cache DIR] [--jobs N] [--write-rule FILE]
"""

import argparse
import json
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.selection_peers import PEERS
from benchmarks.selection_report import TOLERANCE, Cuts, Record, report
from benchmarks.selection_trial import MODELS, Trial, trials
from dvfi.analysis.conformal import calibrate, leave_one_out
from dvfi.data.catalog import read_catalog
from dvfi.data.options import DatasetSpec
from dvfi.selection.ladder import LADDERS
from dvfi.selection.rule import Rule, combined_rule

RISKS = {"default": 0.08, "default_no_target": 0.04}
TITLES = {"default": "Default rule, with a target", "default_no_target": "Default rule, without"}


def climb(name: str, trial: Trial) -> Iterator[Record]:
    """XGBoost's loss at each rung of both ladders."""
    for ladder in RISKS:
        for cut in LADDERS[ladder].cuts:
            yield {"ladder": ladder, "cut": cut, **trial.judge(trial.kept_by(LADDERS[ladder].rule(cut)), "xgb")}


def compare(cuts: Cuts, name: str, trial: Trial) -> Iterator[Record]:
    """Each model's loss under the default rule, with the cut that the other datasets chose, and under its peers."""
    kept = {TITLES[ladder]: trial.kept_by(_rule(ladder, cuts[ladder][name])) for ladder in RISKS}
    kept |= {title: choose(trial) for title, choose in PEERS.items() if trial.capped}
    for model in MODELS if trial.capped else ["xgb"]:
        for title, columns in kept.items():
            yield {"rule": title, "model": model, **trial.judge(columns, model)}


def losses_by_cut(rungs: pd.DataFrame, ladder: str) -> pd.DataFrame:
    """A row a dataset and a column a cut. A large table counts once, with the worse of its two sizes."""
    means = rungs[rungs["ladder"] == ladder].groupby(["dataset", "cut", "capped"])["f1_weighted"].mean()
    return means.groupby(["dataset", "cut"]).max().unstack()[list(LADDERS[ladder].cuts)]


def held_out_cuts(rungs: pd.DataFrame, ladder: str) -> dict[str, float | None]:
    losses = losses_by_cut(rungs, ladder)
    chosen = leave_one_out(losses, tolerance=TOLERANCE, risk=RISKS[ladder])
    return {name: _cut(ladder, index) for name, index in zip(losses.index, chosen, strict=True)}


def fit_rule(rungs: pd.DataFrame) -> Rule:
    """The rule that all of the datasets choose."""
    fits = {}
    for ladder, risk in RISKS.items():
        fit = calibrate(losses_by_cut(rungs, ladder), tolerance=TOLERANCE, risk=risk)
        fits[ladder] = {
            "cut": _cut(ladder, fit.index),
            "risk": risk,
            "certified": fit.certified,
            "failures": fit.failures,
            "interval": [_cut(ladder, index) for index in fit.interval],
        }
    evidence = {
        "fitted_by": "python -m benchmarks.selection",
        "datasets": rungs["dataset"].nunique(),
        "loss": "points of weighted F1 after retraining XGBoost",
        "tolerance": TOLERANCE,
        "rows": [int(rungs["rows"].min()), int(rungs["rows"].max())],
        "columns": [int(rungs["columns"].min()), int(rungs["columns"].max())],
        "with_target": fits["default"],
        "without_target": fits["default_no_target"],
        "dataset_names": sorted(rungs["dataset"].unique()),
    }
    return combined_rule("default", fits["default"]["cut"], fits["default_no_target"]["cut"], evidence)


def _cut(ladder: str, index: int | None) -> float | None:
    return None if index is None else LADDERS[ladder].cuts[index]


def _rule(ladder: str, cut: float | None) -> Rule:
    return combined_rule(ladder, None, None) if cut is None else LADDERS[ladder].rule(cut)


def _measure(work: Callable[[str, Trial], Iterable[Record]], spec: DatasetSpec, cache: joblib.Memory) -> list[Record]:
    records = []
    with threadpool_limits(1):
        for trial in trials(spec, cache):
            about = {"dataset": spec.name, "capped": trial.capped, "rows": trial.n_rows, "columns": trial.n_columns}
            about["rarest"] = np.bincount(trial.split.y_train).min() / len(trial.split.y_train)
            records += [about | record for record in work(str(spec.name), trial)]
    print(f"Measured {spec.name}.", file=sys.stderr, flush=True)
    return records


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--catalog", type=Path, required=True, help="a CSV file that lists the datasets")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the scores of retrained models")
    parser.add_argument("--jobs", type=int, default=1, help="datasets to work on at once")
    parser.add_argument("--write-rule", type=Path, help="where to write the rule fitted on all of the datasets")
    arguments = parser.parse_args()
    specs, cache = read_catalog(arguments.catalog).values(), joblib.Memory(arguments.cache, verbose=0)

    def on_every_trial(work: Callable[[str, Trial], Iterable[Record]]) -> pd.DataFrame:
        parts = joblib.Parallel(arguments.jobs)(joblib.delayed(_measure)(work, spec, cache) for spec in specs)
        return pd.DataFrame([record for part in parts for record in part])

    rungs = on_every_trial(climb)
    if arguments.write_rule:
        arguments.write_rule.write_text(json.dumps(fit_rule(rungs).to_dict(), indent=2) + "\n")
    cuts = {ladder: held_out_cuts(rungs, ladder) for ladder in RISKS}
    print(report(on_every_trial(partial(compare, cuts)), rungs, cuts))


if __name__ == "__main__":
    main()
