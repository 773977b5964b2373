"""Small synthetic tables, and whole runs on them made in this process."""

import io

import numpy as np
import pandas as pd

from dvfi.data.options import TableOptions
from dvfi.data.prepare import prepare
from dvfi.data.sources import load
from dvfi.job.quiet import quietly
from dvfi.job.run import Job, run, survey_split
from dvfi.job.survey import rules_to_test
from dvfi.study.compose import compose_sweep

SMALL = ["importance=fast", "tuning.trials=2", "tuning.folds=2"]
MARKER = "zqxmarker"


def visits(rows=240, seed=0):
    """`dose` and `ward` decide the outcome. Every text cell but the outcome's holds the marker."""
    rng = np.random.default_rng(seed)
    dose, ward = rng.normal(50, 10, rows).round(2), rng.integers(3, size=rows)
    return pd.DataFrame(
        {
            "visit_id": [f"{MARKER}{number:05d}" for number in rng.permutation(rows)],
            "dose": dose,
            "ward": [f"{MARKER}-{'abc'[code]}" for code in ward],
            "noise": np.where(rng.random(rows) < 0.1, np.nan, rng.integers(1, 30, rows)),
            "outcome": np.where(dose + 12 * ward + rng.normal(0, 3, rows) > 62, "home", "stay"),
        }
    )


def planned(frame, folder, *overrides, rule="default", **options):
    """The dataset and the one job that `dvfi run` would make of this table."""
    path = folder / "visits.csv"
    frame.to_csv(path, index=False)
    options = TableOptions(**{"target": frame.columns[-1]} | options)
    (settings,) = compose_sweep(["model=nb", *SMALL, *overrides], table=str(path), options=options).runs
    dataset = prepare(load(settings.dataset), settings.dataset, settings.protocol)
    return dataset, Job(settings, rules_to_test(rule), dataset.fingerprint)


def completed(dataset, job, threads=1):
    with quietly():
        return run(dataset, job, survey_split(dataset, job, threads, _silent), threads, _silent)


def features_of(result):
    return pd.read_parquet(io.BytesIO(result.files["features.parquet"])).set_index("feature")


def sheet_of(result, name):
    return pd.read_csv(io.BytesIO(result.files[name]), keep_default_na=False, na_values=[""])


def _silent(stage):
    pass
