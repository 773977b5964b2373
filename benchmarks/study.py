"""A whole `dvfi run` of five models, and its tuning, beside the same study from stock parts.

Both sides give each model one thread and keep every core busy. The stock study's time is the sum of its models' times
over the number of cores, as if they shared the cores perfectly. It reads, draws and records nothing; dvfi's does.
"""

import os
import tempfile
from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path

import yaml
from joblib import Parallel, delayed
from mlflow import MlflowClient

from benchmarks import stock, tables
from benchmarks.commands import DVFI, cost
from benchmarks.harness import machine, markdown
from dvfi.job.quiet import quietly
from dvfi.job.settings import Settings
from dvfi.study.compose import compose_sweep


def stock_run(settings: Settings, table: tables.Table, share: float) -> dict[str, float]:
    with quietly():
        tuned = stock.tune(settings, table, share)
        return {"tune": tuned.seconds, "explain": stock.explain(settings, table, tuned, share), "f1": tuned.f1}


def compare(name: str, catalog: Path | None, share: float) -> None:
    with tempfile.TemporaryDirectory() as directory:
        folder = Path(directory)
        (folder / "table.yaml").write_text(yaml.safe_dump(asdict(tables.dataset_spec(name, catalog))))
        ours = cost([DVFI, "run", "table.yaml"], folder)
        runs = MlflowClient(f"sqlite:///{folder}/mlflow.db").search_runs(["1"], "tags.`dvfi.format` = '1'")
    metrics = {run.data.tags["dvfi.model"]: run.data.metrics for run in runs}

    table, plan = tables.table(name, catalog), compose_sweep().runs
    theirs = Parallel(-1)(delayed(stock_run)(settings, table, share) for settings in plan)
    rows = [
        line(f"Tuning {model}", peer["tune"], metrics[model]["train_seconds"])
        | {"Stock F1": peer["f1"], "dvfi F1": 100 * metrics[model]["f1_weighted"]}
        for model, peer in zip((settings.model.name for settings in plan), theirs, strict=True)
    ]
    tuning, explaining = (sum(peer[part] for peer in theirs) for part in ("tune", "explain"))
    rows += [
        line("Tuning, all five", tuning, sum(run["train_seconds"] for run in metrics.values())),
        line("The whole study", (tuning + explaining) / (os.cpu_count() or 1), ours.seconds)
        | {"dvfi GB": ours.peak_gb},
    ]
    scaled = f" Stock times are scaled up from {share:.0%} of the candidates, repeats and rows." * (share < 1)
    print(f"{table}.{scaled}", markdown(rows), sep="\n\n", end="\n\n", flush=True)


def line(work: str, theirs: float, ours: float) -> dict[str, object]:
    return {"Work": work, "Stock s": theirs, "dvfi s": ours, "Ratio": theirs / ours}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--catalog", type=Path)
    parser.add_argument("--table", action="append", help="hospital, small, wide, tall, or a name in the catalogue")
    parser.add_argument("--share", type=float, default=1.0, help="run this share of the stock work, and scale it up")
    arguments = parser.parse_args()
    for name in arguments.table or tables.names(arguments.catalog):
        compare(name, arguments.catalog, arguments.share)
    print(machine("scikit-learn", "xgboost", "shap", "optuna"))


if __name__ == "__main__":
    main()
