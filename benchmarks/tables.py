"""The tables that the benchmarks use, prepared and split as a run would."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import yaml
from numpy.typing import NDArray

from dvfi.data.catalog import read_catalog
from dvfi.data.options import DatasetSpec, Protocol
from dvfi.data.prepare import prepare
from dvfi.data.sources import load
from dvfi.data.split import split
from dvfi.job.reference import model_inputs

CONF = Path(__file__).parents[1] / "conf"
CORPUS = {"small": "heart_cleveland", "wide": "arrhythmia", "tall": "adult_income"}


@dataclass(frozen=True)
class Table:
    name: str
    X_train: NDArray[np.float64]  # NaN where a number is missing
    X_test: NDArray[np.float64]
    y_train: NDArray[np.intp]
    y_test: NDArray[np.intp]

    def __str__(self) -> str:
        rows, classes = len(self.X_train) + len(self.X_test), self.y_train.max() + 1
        return f"{self.name}: {rows:,} rows, {self.X_train.shape[1]} features, {classes} classes"


def names(catalog: Path | None) -> list[str]:
    """The standard tables. All but the first come from the catalogue."""
    return ["hospital", *(CORPUS if catalog else ())]


def dataset_spec(name: str, catalog: Path | None = None) -> DatasetSpec:
    """Of `hospital` (synthetic, at the paper's size), `small`, `wide`, `tall`, or any dataset in the catalogue."""
    if name == "hospital":
        return DatasetSpec(**yaml.safe_load((CONF / "dataset" / "hospital.yaml").read_text()))
    if catalog is None:
        raise SystemExit(f"The table {name} needs --catalog.")
    return read_catalog(catalog)[CORPUS.get(name, name)]


def table(name: str, catalog: Path | None = None, seed: int = 0) -> Table:
    spec = dataset_spec(name, catalog)
    parts = split(prepare(load(spec), spec, Protocol()), seed)
    X_train, X_test = (np.array(X, dtype=np.float64, order="C") for X in model_inputs(parts))
    title = "hospital (synthetic)" if name == "hospital" else str(spec.name)
    return Table(title, X_train, X_test, parts.y_train, parts.y_test)
