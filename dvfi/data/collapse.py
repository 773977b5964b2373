"""Collapse the rows that share a key, such as the daily rows of one stay, into one."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from dvfi.data.levels import compact, number_column
from dvfi.data.table import MISSING, Codes, Column, Kind, Rows, narrow


@dataclass(frozen=True)
class _Runs:
    """An order of the rows in which those of one case are adjacent."""

    order: Rows
    starts: Rows
    case: Rows  # of each row in that order


def collapse(columns: Sequence[Column], cases: Rows, *, latest: Collection[str] = ()) -> list[Column]:
    """A row for each case, where `cases` numbers them from 0. Missing cells are passed over.

    Numbers give their mean, and dates their earliest (the last, for columns in `latest`). Several categories become
    one set, which is a category of its own.
    """
    order = np.argsort(cases, kind="stable")
    runs = _Runs(order, np.flatnonzero(np.diff(cases[order], prepend=-1)), cases[order])
    return [compact(_collapse(column, runs, column.name in latest)) for column in columns]


def _collapse(column: Column, runs: _Runs, latest: bool) -> Column:
    codes = column.codes[runs.order]
    highest = np.maximum.reduceat(codes, runs.starts)
    # Read as unsigned, MISSING is above every code.
    lowest = np.minimum.reduceat(codes.view(f"u{codes.itemsize}"), runs.starts).view(codes.dtype)
    mixed = lowest != highest
    if column.kind == Kind.DATE or not mixed.any():
        return replace(column, codes=highest if latest else lowest)
    cells = mixed[runs.case] & (codes != MISSING)
    aggregate = _means if column.kind == Kind.NUMBER else _sets
    return aggregate(replace(column, codes=lowest), runs.case[cells], codes[cells])


def _means(column: Column, cases: Rows, codes: Codes) -> Column:
    """`column`, in which each of `cases` has the mean of its `codes`."""
    values = np.append(column.levels, np.nan)[column.codes]
    mixed, starts, sizes = np.unique(cases, return_index=True, return_counts=True)
    with np.errstate(over="ignore", invalid="ignore"):  # infinities of both signs have no mean
        values[mixed] = np.add.reduceat(column.levels[codes], starts) / sizes
    return number_column(column.name, values)


def _sets(column: Column, cases: Rows, codes: Codes) -> Column:
    """`column`, in which each of `cases` has the set of its `codes`, written as a sorted JSON list."""
    cases, members = np.divmod(np.unique(cases * len(column.levels) + codes), len(column.levels))
    mixed, starts, sizes = np.unique(cases, return_index=True, return_counts=True)
    # Equal sets have equal sums of random 64-bit tags, so only one of each needs writing out.
    tags = np.random.default_rng(0).integers(2**64, size=len(column.levels), dtype=np.uint64)
    _, examples, set_of = np.unique(np.add.reduceat(tags[members], starts), return_index=True, return_inverse=True)
    values = column.levels[members].tolist()
    sets = [json.dumps(values[at : at + n]) for at, n in zip(starts[examples], sizes[examples], strict=True)]

    levels, new_code = np.unique(np.array([*column.levels, *sets], dtype=object), return_inverse=True)
    new_codes = np.append(new_code, MISSING)[column.codes]
    new_codes[mixed] = new_code[len(column.levels) + set_of]
    kind = Kind.CATEGORY if column.kind == Kind.FLAG else column.kind
    return Column(column.name, kind, narrow(new_codes, len(levels)), levels)
