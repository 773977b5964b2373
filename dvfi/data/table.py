"""A typed table, held as each column's distinct values and a small integer for each cell."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

type Codes = NDArray[np.signedinteger[Any]]
type Rows = NDArray[np.intp]

MISSING = -1


class Kind(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    FLAG = "flag"
    DATE = "date"
    IDENTIFIER = "identifier"


@dataclass(frozen=True, eq=False)
class Column:
    """One of the user's columns: row `i` holds `levels[codes[i]]`, or nothing where its code is `MISSING`.

    `levels` is sorted and distinct: float64 for a number, datetime64 for a date, and `str` objects otherwise.
    After `take`, some levels may be in no row.
    """

    name: str
    kind: Kind
    codes: Codes
    levels: NDArray[Any]

    def take(self, rows: Rows) -> Self:
        return replace(self, codes=self.codes[rows])

    def counts(self) -> NDArray[np.intp]:
        """The number of rows at each level, missing cells aside."""
        return np.bincount(self.codes.astype(np.intp) + 1, minlength=len(self.levels) + 1)[1:]


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of equal length with distinct names, in the user's order."""

    columns: tuple[Column, ...]
    n_rows: int

    def __iter__(self) -> Iterator[Column]:
        return iter(self.columns)

    def __getitem__(self, name: str) -> Column:
        return {column.name: column for column in self.columns}[name]

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def take(self, rows: Rows) -> Table:
        return Table(tuple(column.take(rows) for column in self.columns), len(rows))

    def without(self, names: Iterable[str]) -> Table:
        gone = set(names)
        return Table(tuple(column for column in self.columns if column.name not in gone), self.n_rows)


def narrow(codes: NDArray[Any], n_levels: int) -> Codes:
    """Codes in the smallest signed type that holds them: most columns then cost one byte a cell."""
    return codes.astype(np.min_scalar_type(-n_levels - 1), copy=False)
