"""A model's input as its user gave it: a DataFrame of any types, or an array."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from dvfi.errors import InputError

type Rows = pd.DataFrame | NDArray[Any]
type Indices = NDArray[np.intp]
type Floats = NDArray[np.float64]


def as_rows(X: Any, name: str = "X") -> Rows:
    """X as a DataFrame or an array, with at least one row and one column."""
    if sparse.issparse(X):
        raise InputError(f"{name} is a sparse matrix. Give a DataFrame or a dense array.")
    try:
        rows = X if isinstance(X, pd.DataFrame) else np.asarray(X)
    except ValueError:
        raise InputError(f"The rows of {name} differ in length. Give a DataFrame or a 2-D array.") from None
    if rows.ndim != 2 or 0 in rows.shape:
        raise InputError(f"{name} has shape {rows.shape}. Give a table with at least one row and one column.")
    return rows


def dense(inputs: Any, dtype: type) -> NDArray[Any]:
    """A transformer's output as a writable array in C order: Numba would compile a kernel again for any other kind."""
    if isinstance(inputs, pd.DataFrame):
        inputs = inputs.to_numpy(dtype, na_value=np.nan)
    return np.require(inputs.toarray() if sparse.issparse(inputs) else inputs, dtype, ["C", "W", "E"])


def column_names(rows: Rows) -> pd.Index:
    """A DataFrame's own labels, or x0, x1, ... as scikit-learn names an array's columns."""
    return rows.columns if isinstance(rows, pd.DataFrame) else pd.Index([f"x{i}" for i in range(rows.shape[1])])


def stack(rows: Rows, background: Rows) -> Rows:
    """The background under the rows, in the rows' form."""
    if background.shape[1] != rows.shape[1]:
        raise InputError(f"background has {background.shape[1]} columns and X has {rows.shape[1]}. Give X's columns.")
    if not isinstance(rows, pd.DataFrame):
        return np.concatenate([rows, np.asarray(background)])
    if not isinstance(background, pd.DataFrame):
        background = pd.DataFrame(background, columns=rows.columns).infer_objects()
    elif not background.columns.equals(rows.columns):
        if set(background.columns) != set(rows.columns) or not rows.columns.is_unique:
            raise InputError("background and X name different columns. Give both the same ones.")
        background = background[rows.columns]
    both = pd.concat([rows, background], ignore_index=True)
    for index, (dtype, joint) in enumerate(zip(rows.dtypes, both.dtypes, strict=True)):
        if isinstance(dtype, pd.CategoricalDtype) and joint != dtype:
            cells = both.iloc[:, index]
            levels = dtype.categories.union(pd.Index(cells.dropna().unique()), sort=False)
            both.isetitem(index, pd.Categorical(cells, levels, ordered=dtype.ordered))
    return both


def value_codes(rows: Rows) -> NDArray[np.int32]:
    """Shape (rows, columns): codes from 0 that are equal only where no model can tell two cells of a column apart."""
    columns = [cells for _, cells in rows.items()] if isinstance(rows, pd.DataFrame) else rows.T
    codes = np.empty(rows.shape, dtype=np.int32)
    for index, cells in enumerate(columns):
        # Python objects are compared as they print: None is not NaN to an encoder, and a list has no hash.
        comparable = np.array(list(map(repr, cells)), dtype=object) if cells.dtype == object else cells
        codes[:, index] = pd.factorize(comparable, use_na_sentinel=False)[0]
    return codes
