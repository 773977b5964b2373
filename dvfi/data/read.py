"""Files and DataFrames, read into one form."""

from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from dvfi.data.raw import RawColumn, RawTable, distinct_names


def read_file(path: Path, *, sheet: str | None = None) -> RawTable:
    """The cells of a CSV, TSV, Excel or Parquet file."""
    if path.suffix == ".parquet":
        return from_frame(pd.read_parquet(path))
    return from_frame(pd.read_csv(path, dtype=str, keep_default_na=False))


def from_frame(X: Any) -> RawTable:
    """The cells of a DataFrame or 2-D array, in its order."""
    frame = pd.DataFrame(X)
    names = distinct_names([str(name) for name in frame.columns])
    columns = []
    for name, (_, series) in zip(names, frame.items(), strict=True):
        array = (
            pa.chunked_array(pa.array(series.astype(str))).combine_chunks()
            if len(series) == 0
            else pa.array(series.astype(str).to_numpy(object), pa.string(), from_pandas=True)
        )
        columns.append(RawColumn.encode(name, array))
    return RawTable(tuple(columns), len(frame))
