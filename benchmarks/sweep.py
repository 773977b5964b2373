"""The command's start-up, what a second worker adds to a sweep, and what recording a run costs the driver."""

import os
import tempfile
import time
from argparse import ArgumentParser
from dataclasses import replace
from functools import partial
from pathlib import Path
from uuid import uuid4

from benchmarks.commands import DVFI, Cost, cost
from benchmarks.harness import machine, markdown
from dvfi.data.prepare import prepare
from dvfi.data.sources import load
from dvfi.job.quiet import quietly
from dvfi.job.run import Job, run, survey_split
from dvfi.job.survey import rules_to_test
from dvfi.study.compose import compose_sweep
from dvfi.tracking.parent import parent_run
from dvfi.tracking.read import load_findings
from dvfi.tracking.store import open_store

MODELS = 5
ROUNDS = 3  # taken in turn, since a shared machine's speed drifts
STORED = 20


def command(*words: str, **variables: str) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        return cost(["env", *(f"{name}={value}" for name, value in variables.items()), DVFI, *words], Path(folder))


def unheard(stage: str) -> None:
    pass


def driver_seconds() -> tuple[float, float]:
    """To store one run in SQLite, and to read it back for the study's report."""
    (settings,) = compose_sweep(["model=nb"]).runs
    dataset = prepare(load(settings.dataset), settings.dataset, settings.protocol)
    job = Job(settings, rules_to_test("default"), dataset.fingerprint)
    with quietly():
        result = run(dataset, job, survey_split(dataset, job, 1, unheard), 1, unheard)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["MLFLOW_TRACKING_URI"] = f"sqlite:///{folder}/mlflow.db"
        with parent_run(store := open_store(), "study", "benchmark", {}) as parent:
            start = time.perf_counter()
            for _ in range(STORED):
                parent.add(replace(result, token=uuid4().hex))
            stored = time.perf_counter()
            for _ in range(STORED):
                load_findings(store, parent.stored[job.key][0])
            return (stored - start) / STORED, (time.perf_counter() - stored) / STORED


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=4, help="the sweep runs every model with each")
    seeds = parser.parse_args().seeds
    runs = MODELS * seeds
    with tempfile.TemporaryDirectory() as cache:
        costs = {
            "`dvfi --help`": command("--help"),
            "`dvfi run`, compiling its kernels": command("run", NUMBA_CACHE_DIR=cache),
            "`dvfi run`": command("run", NUMBA_CACHE_DIR=cache),
        }
        sweep = partial(command, "run", f"seed=range({seeds})", NUMBA_CACHE_DIR=cache)
        rounds = [(sweep("n_jobs=1"), sweep("n_jobs=2")) for _ in range(ROUNDS)]
    one, two = (min(side, key=lambda each: each.seconds) for side in zip(*rounds, strict=True))
    costs |= {f"{runs} runs, one worker": one, f"{runs} runs, two workers": two}
    print(markdown({"Command": title, "Seconds": c.seconds, "Peak GB": c.peak_gb} for title, c in costs.items()))
    storing, reading = driver_seconds()
    print(
        f"\nTwo workers make {one.seconds / two.seconds:.2f} times the runs per minute of one, by the best times.",
        f"Round by round: {', '.join(f'{alone.seconds / both.seconds:.2f}' for alone, both in rounds)}.",
        f"Storing a run takes the driver {storing:.3f} s, and reading it back {reading:.3f} s.",
        f"Projection: with runs of {one.seconds / runs:.1f} s, it can feed {one.seconds / runs / storing:.0f} workers.",
        machine("mlflow"),
        sep="\n",
    )


if __name__ == "__main__":
    main()
