"""Evidence from synthetic runs, without a store."""

import pandas as pd

from benchmarks.planted import GUESSING, SCORES
from dvfi.analysis import Evidence
from dvfi.analysis.findings import MEASURES


def run(dataset, /, model="xgb", seed=0, *, features=None, ladder=None, **changes):
    """A run's summary, features and ladder."""
    majority = {f"majority_{name}": value for name, value in GUESSING.items()}
    summary = dataset.identity(model) | {"synthetic": False, "train_rows": dataset.train_rows} | SCORES | majority
    features = dataset.features(model, seed) if features is None else features
    return summary | changes, features, dataset.ladder(seed) if ladder is None else ladder


def evidence(runs, left_out=None):
    summaries, *tables = zip(*runs, strict=True)
    ids = [f"run {place}" for place in range(len(summaries))]
    features, ladders = (pd.concat(each, keys=ids, names=["run_id", None]).reset_index(level=0) for each in tables)
    return Evidence(pd.DataFrame(list(summaries)).assign(run_id=ids), features, ladders, left_out or {})


def table(importance, source="xgb", **columns):
    """Features by hand, with the same importance by every measure."""
    names = [f"f{place}" for place in range(len(importance))]
    measures = dict.fromkeys(MEASURES, importance) | {f"{measure}_source": source for measure in MEASURES}
    return pd.DataFrame({"feature": names, "kind": "number", "variability": 0.1, "cov": 1.0} | measures | columns)


def row(frame, **labels):
    (found,) = frame[(frame[list(labels)] == pd.Series(labels)).all(axis=1)].to_dict("records")
    return found
