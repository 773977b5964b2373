"""How fast selecting is: beside `mutual_info_classif` on tall tables, on a wide one, and at the hospital's full size.

python -m benchmarks.selection_speed [--catalog FILE]
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_selection import mutual_info_classif
from threadpoolctl import threadpool_limits

from benchmarks.harness import machine, markdown, measure
from dvfi import ValuationSelector
from dvfi.data.catalog import read_catalog
from dvfi.data.encode import Encoder
from dvfi.data.options import DatasetSpec
from dvfi.data.sources import load
from dvfi.valuation.valuate import value_features

HOSPITAL_ROWS = 938_296
TALL_ROWS = 100_000


def synthetic(rows: int, columns: int) -> tuple[pd.DataFrame, pd.Series]:
    """Every cell is distinct, which is the slowest case for a method that counts."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("x")
    return X, X["x0"] + X["x1"] * X["x2"] + rng.normal(size=rows) > 0


def selecting(title: str, X: pd.DataFrame, y: Any, *, with_peer: bool = True) -> dict[str, Any]:
    ours = measure(lambda: ValuationSelector().fit(X, y), at_least=2)
    line = {"Table": f"{title}, {len(X):,} by {X.shape[1]:,}", "CPU seconds": ours.cpu_seconds, "Peak MB": ours.peak_mb}
    if with_peer:
        peer = measure(lambda: mutual_info_classif(X, y, random_state=0))
        line |= {"`mutual_info_classif`": peer.cpu_seconds, "Times faster": peer.cpu_seconds / ours.cpu_seconds}
    return line


def valuing_hospital() -> dict[str, Any]:
    labelled = load(DatasetSpec(builtin="hospital", rows=HOSPITAL_ROWS))
    features = Encoder.learn(labelled.table).features(labelled.table)
    ours = measure(lambda: value_features(features, labelled.target.codes))
    title = f"hospital (synthetic), {HOSPITAL_ROWS:,} by {len(features)} features, already read"
    return {"Table": title, "CPU seconds": ours.cpu_seconds, "Peak MB": ours.peak_mb}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--catalog", type=Path, help=f"also time its tables of over {TALL_ROWS:,} rows")
    catalog = parser.parse_args().catalog
    with threadpool_limits(1):
        lines = [selecting("synthetic", *synthetic(rows, 20)) for rows in (TALL_ROWS, 3 * TALL_ROWS)]
        for name, spec in read_catalog(catalog).items() if catalog else ():
            labelled = load(spec)
            if labelled.table.n_rows > TALL_ROWS:  # as numbers, since scikit-learn takes nothing else
                X = Encoder.learn(labelled.table).matrix(labelled.table).fillna(0)
                lines.append(selecting(name, X, labelled.target.codes))
        lines += [selecting("synthetic", *synthetic(10_000, 2_000), with_peer=False), valuing_hospital()]
    print(markdown(lines), machine("scikit-learn"), sep="\n\n")


if __name__ == "__main__":
    main()
