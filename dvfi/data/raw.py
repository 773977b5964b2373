"""A table as it was typed: each column's distinct cells, and a small integer for each row."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dvfi.data.table import Codes, Rows, narrow

# Above this, a float no longer holds every integer.
LARGEST_EXACT = 2**53


@dataclass(frozen=True, eq=False)
class RawColumn:
    """Row `i` holds `cells[codes[i]]`. Every cell is in some row, and an empty one is null or empty text.

    `cells` is text, unless the source gave the column a type of its own. Where each cell had its own type, as in a
    workbook, `originals` holds the value behind each text.
    """

    name: str
    codes: Codes
    cells: pa.Array
    originals: NDArray[np.object_] | None = None

    @classmethod
    def from_arrow(cls, name: str, values: pa.Array | pa.ChunkedArray) -> Self:
        if pa.types.is_dictionary(values.type):
            values = values.cast(values.type.value_type)
        if pa.types.is_nested(values.type) or isinstance(values.type, pa.BaseExtensionType):
            return cls.from_objects(name, values.to_pylist())
        if pa.types.is_null(values.type):
            values = values.cast(pa.string())
        return cls.from_coded(name, pc.dictionary_encode(values, null_encoding="encode"))

    @classmethod
    def from_coded(cls, name: str, coded: pa.DictionaryArray | pa.ChunkedArray) -> Self:
        """From distinct cells and their codes. A null code, which only text may have, is an empty cell."""
        if isinstance(coded, pa.ChunkedArray):
            coded = coded.combine_chunks()
        codes, cells = coded.indices, coded.dictionary
        if codes.null_count:
            codes, cells = codes.fill_null(len(cells)), pa.concat_arrays([cells, pa.array([""])])
        return cls(name, narrow(codes.to_numpy(), len(cells)), cells)

    @classmethod
    def from_objects(cls, name: str, values: Sequence[Any]) -> Self:
        """From Python values of any types, mixed too."""
        types = set(map(type, values)) - {type(None)}
        if types in ({float}, {str}):
            return cls.from_arrow(name, pa.array(values, from_pandas=True))
        originals = np.fromiter(values, dtype=object, count=len(values))
        originals[pd.isna(originals)] = None
        text = pa.array([None if value is None else spell(value) for value in originals], pa.string())
        typed_as_text = np.array([isinstance(value, str) for value in values], dtype=bool)  # 12 is not "12"
        keys = 2 * text.dictionary_encode(null_encoding="encode").indices.to_numpy() + typed_as_text
        _, first, codes = np.unique(keys, return_index=True, return_inverse=True)
        return cls(name, narrow(codes, len(first)), text.take(first), originals[first])

    def take(self, rows: Rows) -> Self:
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.cells)) > 0
        if used.all():
            return replace(self, codes=codes)
        return replace(
            self,
            codes=(used.cumsum() - 1).astype(codes.dtype).take(codes),
            cells=self.cells.filter(used),
            originals=None if self.originals is None else self.originals[used],
        )

    def counts(self) -> NDArray[np.intp]:
        """The number of rows that hold each cell."""
        return np.bincount(self.codes, minlength=len(self.cells))

    def text(self) -> pa.Array:
        """The cells as a CSV file holds them."""
        if is_text(self.cells):
            return self.cells.cast(pa.string())
        if pa.types.is_floating(self.cells.type):
            return pc.if_else(pc.is_nan(self.cells), None, self.cells.cast(pa.string()))
        if pa.types.is_integer(self.cells.type):
            return self.cells.cast(pa.string())
        return pa.array([None if cell is None else spell(cell) for cell in self.cells.to_pylist()], pa.string())


@dataclass(frozen=True, eq=False)
class RawTable:
    """Columns of equal length with distinct names. `source` names the table in messages."""

    columns: tuple[RawColumn, ...]
    n_rows: int
    source: str = "the table"
    path: Path | None = None
    separator: str | None = None
    notes: tuple[str, ...] = ()

    def __iter__(self) -> Iterator[RawColumn]:
        return iter(self.columns)

    def __getitem__(self, name: str) -> RawColumn:
        return {column.name: column for column in self.columns}[name]

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def take(self, rows: Rows) -> Self:
        return replace(self, columns=tuple(column.take(rows) for column in self.columns), n_rows=len(rows))


def is_text(cells: pa.Array) -> bool:
    return cells.type in (pa.string(), pa.large_string())


def spell(value: Any) -> str:
    """A value as text. A workbook holds every number as a float, so a whole one has no decimal point."""
    if isinstance(value, float | np.floating) and value.is_integer() and abs(float(value)) <= LARGEST_EXACT:
        return str(int(value))
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def distinct_names(typed: Sequence[str]) -> list[str]:
    """The names, told apart: a second "age" becomes "age (2)", and a third column with no name "column 3"."""
    taken, seen, names = set(typed), set(), []
    for position, name in enumerate(typed, 1):
        if name in seen or not name.strip():
            stem = name if name.strip() else f"column {position}"
            name, copy = stem, 1
            while name in taken:
                copy += 1
                name = f"{stem} ({copy})"
            taken.add(name)
        seen.add(name)
        names.append(name)
    return names
