"""Time `dvfi thresholds` on a SQLite store of synthetic runs, as large as real ones.

    python -m benchmarks.thresholds [--datasets 50] [--seeds 10] [--folder DIR]

The peer is a loop that only reads the same runs with MLflow's client and pandas.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.planted import MODELS, Planted, results
from dvfi.tracking.store import open_store
from dvfi.tracking.write import log_result

TARGET_SECONDS = 30

_PEER = """
import mlflow, pandas
for run_id in mlflow.search_runs(search_all_experiments=True, filter_string="tags.`dvfi.format` = '1'")["run_id"]:
    for name, read in (("features.parquet", pandas.read_parquet), ("ladder.csv", pandas.read_csv)):
        read(mlflow.artifacts.download_artifacts(run_id=run_id, artifact_path=name))
"""


def fill(n_datasets: int, seeds: int) -> None:
    """Tables of 8 to 600 features, with a median of about 35, and runs with as many values as a real one logs."""
    rng = np.random.default_rng(0)
    widths = np.clip(rng.lognormal(3.5, 1, n_datasets), 8, 600).astype(int)
    datasets = [
        Planted(number, rng.uniform(0.5, 0.9), safe_rungs=rng.binomial(6, 0.65), n_features=width)
        for number, width in enumerate(widths)
    ]
    params = {f"setting.{place}": "value" for place in range(70)}
    metrics = {f"score_{place}": 0.5 for place in range(24)}
    tags = {f"note.{place}": "value" for place in range(8)}
    store = open_store()
    experiment_id = store.experiment_id()
    for result in results(datasets, MODELS, seeds):
        run = store.client.create_run(experiment_id, run_name=result.name)
        whole = replace(
            result, params=result.params | params, metrics=result.metrics | metrics, tags=result.tags | tags
        )
        log_result(store.client, run, whole)
        store.client.set_terminated(run.info.run_id)


def timed(*command: str) -> tuple[float, float, str]:
    """The seconds on the clock and on the processor, and the output."""
    started, before = time.perf_counter(), os.times()
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return time.perf_counter() - started, sum(os.times()[2:4]) - sum(before[2:4]), output


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--datasets", type=int, default=50)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--folder", type=Path, help="keep the store here, and use it again if it is there")
    arguments = parser.parse_args()
    expected = arguments.datasets * arguments.seeds * len(MODELS)
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.folder or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        os.environ.update(MLFLOW_TRACKING_URI=f"sqlite:///{folder}/mlflow.db", MLFLOW_DISABLE_TELEMETRY="true")
        os.environ.update(MLFLOW_MODEL_CATALOG_URI="", MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR="false")
        with chdir(folder):
            if not Path("mlflow.db").exists():
                fill(arguments.datasets, arguments.seeds)
            seconds, cpu, output = timed(str(Path(sys.executable).with_name("dvfi")), "thresholds", "--json")
            peer_seconds, peer_cpu, _ = timed(sys.executable, "-c", _PEER)
    read = json.loads(output)["evidence"]["runs"]
    print(f"| On {expected:,} synthetic runs | Runs read | Seconds | CPU seconds | Against the peer |")
    print("|---|--:|--:|--:|--:|")
    for name, runs, wall, used in (
        ("`dvfi thresholds`: read, fit, draw and log", read, seconds, cpu),
        ("MLflow and pandas: read only", expected, peer_seconds, peer_cpu),
    ):
        print(f"| {name} | {runs:,} | {wall:.1f} | {used:.1f} | {peer_seconds / wall:.1f}x |")
    return int(read != expected or seconds >= TARGET_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
