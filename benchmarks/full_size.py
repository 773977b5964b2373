"""Real commands on the synthetic hospital table at the paper's size, beside a plain pandas and scikit-learn script.

python -m benchmarks.full_size [--file hospital.csv] [--run]
"""

import sys
import tempfile
from argparse import ArgumentParser
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import yaml
lazy import pandas as pd
lazy import pyarrow.csv
lazy from sklearn.metrics import mutual_info_score

from benchmarks.commands import DVFI, ROOT, Cost, cost
from benchmarks.harness import machine, markdown
lazy from dvfi.data import hospital
lazy from dvfi.data.options import Protocol
lazy from dvfi.data.prepare import prepare
lazy from dvfi.data.sources import load
lazy from dvfi.study.sources import table_spec

DATASET = yaml.safe_load((ROOT / "conf/dataset/hospital.yaml").read_text())
DATES = ("referred", "admitted", "discharged", "first_screen", "last_screen", "census_date")


def generate(file: str) -> None:
    pyarrow.csv.write_csv(hospital.records(hospital.PAPER_ROWS), file, pyarrow.csv.WriteOptions(quoting_style="none"))


def plain_script(file: str) -> None:
    """What one would write without dvfi: read, expand the dates, then variability, CoV and mutual information."""
    frame = pd.read_csv(file, parse_dates=list(DATES))
    y = frame.pop(DATASET["target"]).astype("category").cat.codes
    for name in DATES:
        at = frame.pop(name).dt
        parts = {
            part: getattr(at, part) for part in ("year", "quarter", "month", "day", "hour", "minute", "day_of_week")
        }
        for part, values in (parts | {"week": at.isocalendar().week, "is_weekend": at.day_of_week >= 5}).items():
            frame[f"{name}.{part}"] = values.astype("float32").fillna(-1)
    for name, column in frame.items():
        codes, levels = pd.factorize(column, sort=True, use_na_sentinel=False)
        values = column if pd.api.types.is_numeric_dtype(column) else pd.Series(codes + 1)
        print(name, len(levels) / len(column), values.std() / values.mean(), mutual_info_score(y, codes))


def load_and_prepare(dataset_file: str) -> None:
    spec = table_spec(dataset_file)
    prepare(load(spec), spec, Protocol())


def call(step: Callable[[str], None], file: Path) -> list[str]:
    """The command that runs one of the functions above in a process of its own."""
    code = f"import sys; from benchmarks.full_size import {step.__name__} as step; step(sys.argv[1])"
    return [sys.executable, "-W", "ignore", "-c", code, str(file)]


def line(task: str, ours: Cost, peer: Cost | None = None) -> dict[str, object]:
    row = {"Task": task, "Seconds": ours.seconds, "CPU seconds": ours.cpu_seconds, "Peak GB": ours.peak_gb}
    return row | ({"Time over the line above": ours.seconds / peer.seconds} if peer else {})


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--file", type=Path, help="keep the table here, and reuse it if it exists")
    parser.add_argument("--run", action="store_true", help="also time `dvfi run experiment=paper`, which takes minutes")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        file, small, dataset = (
            (arguments.file or folder / "full.csv").absolute(),
            folder / "small.csv",
            folder / "d.yaml",
        )
        if not file.exists():
            cost(call(generate, file), folder)
        with file.open() as lines:
            small.write_text("".join(islice(lines, 1001)))
        options = {key: value for key, value in DATASET.items() if key not in ("builtin", "rows")}
        dataset.write_text(yaml.safe_dump(options | {"path": str(file), "synthetic": True}))

        def select(table: Path) -> list[str]:
            return [DVFI, "select", str(table), "--target", DATASET["target"]]

        def best_of_five(command: list[str]) -> Cost:
            return min((cost(command, folder) for _ in range(5)), key=lambda each: each.seconds)

        importing, plain = best_of_five([sys.executable, "-c", "import pandas"]), cost(call(plain_script, file), folder)
        rows = [
            line("Import pandas", importing),
            line("`dvfi select`, first 1,000 rows", best_of_five(select(small)), importing),
            line("Plain pandas and scikit-learn script", plain),
            line("`dvfi select`", cost(select(file), folder), plain),
            line("Load and prepare", cost(call(load_and_prepare, dataset), folder)),
        ]
        if arguments.run:
            paper = cost([DVFI, "run", str(dataset), "experiment=paper"], folder)
            rows.append(line("`dvfi run experiment=paper`", paper))
        print(f"The synthetic hospital table, as {file.stat().st_size / 1e6:,.0f} MB of CSV.\n")
    print(markdown(rows), machine("pandas", "pyarrow", "scikit-learn"), sep="\n\n")


if __name__ == "__main__":
    main()
