"""Files and DataFrames, read into one form."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
lazy import pyarrow.parquet

from dvfi.data.delimited import read_delimited
from dvfi.data.formats import PARQUET, UNREAD, WORKBOOKS, extension
from dvfi.data.header import lacks_header
from dvfi.data.limits import check_size
from dvfi.data.raw import RawColumn, RawTable, distinct_names, is_text
from dvfi.data.table import narrow
from dvfi.errors import InputError
lazy from dvfi.data.workbook import read_workbook

_GLANCE = 1000


def read_file(path: Path, *, sheet: str | None = None) -> RawTable:
    """The cells of a CSV or TSV file (compressed too), a workbook or a Parquet file, less its empty rows."""
    suffix = path.suffix.lower()
    if sheet is not None and suffix not in WORKBOOKS:
        raise InputError(f"{path.name} is not a workbook, so it has no sheets. Leave out --sheet.")
    if not path.exists():
        raise InputError(f"No file {path}. Check the path.")
    if extension(path) in UNREAD:
        raise InputError(f"dvfi does not read {extension(path)} files. Save {path.name} as CSV, Excel or Parquet.")
    try:
        if path.is_file() and not path.stat().st_size:
            raise InputError(f"{path.name} is empty. Export it again.")
        if suffix in WORKBOOKS:
            raw = read_workbook(path, sheet)
        else:
            raw = _read_parquet(path) if suffix in PARQUET else read_delimited(path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Give a file that you can open.") from None
    check_size(raw.source, rows=raw.n_rows)
    if suffix not in PARQUET and lacks_header(raw):  # its cells would be shown and stored, as names
        raise InputError(f"The first row of {raw.source} holds data, not names. Add a header row above it.")
    return _without_padding(raw)


def from_frame(X: Any) -> RawTable:
    """The cells of a DataFrame or 2-D array, with its rows and columns in their order."""
    if hasattr(X, "toarray"):
        raise InputError("X is a sparse matrix. Give X.toarray(), or a DataFrame.")
    frame = X.to_pandas() if hasattr(X, "to_pandas") else X
    if not isinstance(frame, pd.DataFrame):
        array = np.asarray(frame, dtype=object if isinstance(frame, list | tuple) else None)
        if array.ndim != 2:
            raise InputError(f"X must have rows and columns, but its shape is {array.shape}. Give a DataFrame.")
        frame = pd.DataFrame(array, copy=False)
    if frame.empty:
        raise InputError(f"X is empty: its shape is {frame.shape}. Give at least one row and one column.")
    check_size("X", rows=len(frame), columns=frame.shape[1])
    names = distinct_names([str(name) for name in frame.columns])
    columns = tuple(from_series(name, series) for name, (_, series) in zip(names, frame.items(), strict=True))
    return RawTable(columns, len(frame))


def from_series(name: str, series: pd.Series) -> RawColumn:
    """The cells of one column, of any dtype."""
    if isinstance(series.dtype, pd.CategoricalDtype):
        categories = from_series(name, pd.Series(series.cat.categories))
        if categories.originals is None:
            codes = series.cat.codes.to_numpy()
            values = categories.cells.take(categories.codes).take(pa.array(codes, mask=codes < 0))
            return RawColumn.from_arrow(name, values)
    elif isinstance(series.dtype, pd.SparseDtype):
        return from_series(name, series.sparse.to_dense())
    elif series.dtype == np.float16:
        return from_series(name, series.astype(np.float32))
    elif series.dtype == np.float64 and series.iloc[:_GLANCE].nunique() > _GLANCE / 2:
        # Precise measurements must be sorted anyway, and that finds the distinct ones sooner than hashing does.
        cells, codes = np.unique(series.to_numpy(), return_inverse=True)
        return RawColumn(name, narrow(codes, len(cells)), pa.array(cells, from_pandas=True))
    elif isinstance(series.dtype, np.dtype) and (series.dtype == np.longdouble or not series.dtype.isnative):
        pass  # Arrow takes neither
    elif series.dtype.kind in "biufmM" or isinstance(series.dtype, pd.StringDtype | pd.ArrowDtype):
        return RawColumn.from_arrow(name, pa.array(series))
    return RawColumn.from_objects(name, series.tolist())


def _read_parquet(path: Path) -> RawTable:
    with path.open("rb") as stream:
        try:
            file = pyarrow.parquet.ParquetFile(stream)
            check_size(path.name, rows=file.metadata.num_rows, columns=len(file.schema_arrow))
            table = file.read()
        except pa.ArrowException, OSError:
            raise InputError(f"{path.name} is truncated, damaged or not Parquet. Export it again.") from None
    columns = tuple(
        RawColumn.from_arrow(name, values)
        for name, values in zip(table.column_names, table.columns, strict=True)
        if not re.fullmatch(r"__index_level_\d+__", name)  # pandas stores a frame's row labels there
    )
    return RawTable(columns, table.num_rows, path.name, path)


def _without_padding(raw: RawTable) -> RawTable:
    """The table without empty rows, or columns that have neither name nor values, and with its names told apart."""
    columns = [column for column in raw if column.name or not _blank_cells(column).all()]
    names = distinct_names([column.name for column in columns])
    raw = replace(raw, columns=tuple(replace(column, name=name) for column, name in zip(columns, names, strict=True)))

    if len(columns) > 1:  # in a lone column, an empty row is a missing value
        empty = np.arange(raw.n_rows)
        for column in columns:
            if len(empty):
                empty = empty[_blank_cells(column)[column.codes[empty]]]
        if len(empty):
            raw = raw.take(np.delete(np.arange(raw.n_rows), empty))
    if not raw.n_rows or not columns:
        raise InputError(f"{raw.source} has a header but no rows. Export it again, with its data.")
    return raw


def _blank_cells(column: RawColumn) -> NDArray[np.bool_]:
    if is_text(column.cells):
        return pc.equal(pc.utf8_trim_whitespace(column.cells), "").fill_null(True).to_numpy(zero_copy_only=False)
    return column.cells.is_null(nan_is_null=True).to_numpy(zero_copy_only=False)
