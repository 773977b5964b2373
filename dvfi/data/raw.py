"""A table as it was typed: each column's distinct cells, and a small integer for each row."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dvfi.data.table import Codes, Rows, narrow


@dataclass(frozen=True, eq=False)
class RawColumn:
    """Row `i` holds `cells[codes[i]]`. Every cell is in some row, and an empty one is null or empty text.

    `cells` is text, unless the source gave the column a type of its own.
    """

    name: str
    codes: Codes
    cells: pa.Array

    @classmethod
    def encode(cls, name: str, values: pa.Array) -> Self:
        coded = pc.dictionary_encode(values, null_encoding="encode")
        return cls(name, narrow(coded.indices.to_numpy(), len(coded.dictionary)), coded.dictionary)

    def take(self, rows: Rows) -> Self:
        codes = self.codes[rows]
        used = np.zeros(len(self.cells), dtype=bool)
        used[codes] = True
        if used.all():
            return replace(self, codes=codes)
        return replace(self, codes=(used.cumsum() - 1).astype(codes.dtype)[codes], cells=self.cells.filter(used))

    def values(self) -> pa.Array:
        return self.cells.take(self.codes)


@dataclass(frozen=True, eq=False)
class RawTable:
    """Columns of equal length with distinct names, and the file that they came from, if any."""

    columns: tuple[RawColumn, ...]
    n_rows: int
    path: Path | None = None
    separator: str | None = None

    def __iter__(self) -> Iterator[RawColumn]:
        return iter(self.columns)

    def __getitem__(self, name: str) -> RawColumn:
        return self.columns[self.names.index(name)]

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def take(self, rows: Rows) -> Self:
        return replace(self, columns=tuple(column.take(rows) for column in self.columns), n_rows=len(rows))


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
