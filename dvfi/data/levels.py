"""Which levels a column uses, and which rows are equal: questions that the codes alone can answer."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dvfi.data.table import MISSING, Column, Kind, Rows, Table, narrow

_GLANCE = 4096
_FEW_LEVELS = 24


def used_levels(column: Column) -> NDArray[np.bool_]:
    """Whether each level is in some row."""
    used = np.zeros(len(column.levels) + 1, dtype=bool)  # the last place takes MISSING
    used[column.codes[:_GLANCE]] = True
    unseen = np.flatnonzero(~used[:-1])
    if len(unseen) <= _FEW_LEVELS:  # comparing narrow codes is far cheaper than indexing by them
        used[unseen] = [code in column.codes for code in unseen.tolist()]
    else:
        used[column.codes] = True
    return used[:-1]


def compact(column: Column) -> Column:
    """The same cells, without the levels that are in no row."""
    used = used_levels(column)
    if used.all():
        return column
    new_codes = narrow(np.append(np.cumsum(used) - 1, MISSING), int(used.sum()))
    return replace(column, codes=new_codes[column.codes], levels=column.levels[used])


def subset(table: Table, rows: Rows) -> Table:
    """These rows as a table of their own, with no trace of the others' values."""
    return Table(tuple(compact(column.take(rows)) for column in table), len(rows))


def sorted_values(values: NDArray[Any]) -> tuple[Rows, NDArray[Any]]:
    """Each number's or date's place among the distinct ones, or `MISSING`; and those distinct values."""
    known = ~np.isnan(values)
    places = np.full(len(values), MISSING)
    levels = values[known]
    if (levels[1:] > levels[:-1]).all():
        places[known] = np.arange(len(levels))
    else:
        levels, places[known] = np.unique(levels, return_inverse=True)
    return places, levels


def number_column(name: str, values: NDArray[Any]) -> Column:
    """A column of numbers, missing where they are NaN."""
    codes, levels = sorted_values(values)
    return Column(name, Kind.NUMBER, narrow(codes, len(levels)), levels)


def first_equal_row(columns: Iterable[Column], n_rows: int) -> Rows:
    """For each row, the first one that equals it in all of `columns`.

    Codes are packed as the digits of one integer. Each time that is full, the rows that it already tells from all
    others are set aside, so most rows are compared on just the few columns that have the most levels.
    """
    waiting = sorted(columns, key=lambda column: len(column.levels))
    first, rows = np.arange(n_rows), np.arange(n_rows)
    key, span = np.zeros(n_rows, dtype=np.int64), 1
    while True:
        while waiting and span * (base := len(waiting[-1].levels) + 1) < 2**63:
            key, span = key * base + waiting.pop().codes[rows] + 1, span * base
        _, starts, key, sizes = np.unique(key, return_index=True, return_inverse=True, return_counts=True)
        first[rows] = rows[starts[key]]
        tied = sizes[key] > 1
        if not (waiting and tied.any()):
            return first
        rows, key, span = rows[tied], key[tied], len(sizes)


def renumber(labels: NDArray[Any]) -> Rows:
    """Labels as 0, 1, 2..., in their sorted order."""
    return np.unique(labels, return_inverse=True)[1]
