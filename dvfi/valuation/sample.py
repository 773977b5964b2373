"""The rows on which pairs of features are compared, chosen by content so that the table's order does not matter."""

from collections.abc import Sequence

import numpy as np

from dvfi.data.table import Codes, Rows

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
CLASS_FLOOR = 500
MAX_COMPARED_CELLS = 200_000_000
MIN_STEPS = 8


def content_order(columns: Sequence[Codes]) -> Rows:
    """The rows sorted by a hash of their cells. Only equal rows tie, and those are interchangeable."""
    hashes = np.zeros(len(columns[0]), dtype=np.uint64)
    for codes in columns:
        hashes += codes.view(f"u{codes.itemsize}")
        hashes *= _MULTIPLIER
    hashes ^= hashes >> np.uint64(32)
    return np.argsort(hashes * _MULTIPLIER)


def steps_within_budget(cells: int) -> int:
    """How many features can be compared with all the others, if doing so for one reads this many cells."""
    return max(MIN_STEPS, MAX_COMPARED_CELLS // cells)


def evenly(rows: Rows, size: int) -> Rows:
    """At most `size` of the rows, at even steps."""
    return rows if len(rows) <= size else rows[np.arange(size) * len(rows) // size]


def by_class(rows: Rows, y: Codes, size: int) -> Rows:
    """About `size` of the rows, in the classes' proportions, but with up to `CLASS_FLOOR` of each rare class."""
    if len(rows) <= size:
        return rows
    counts = np.bincount(y)
    floor = max(1, min(CLASS_FLOOR, size // len(counts)))
    classes = np.split(rows[np.argsort(y[rows], kind="stable")], np.cumsum(counts)[:-1])
    return np.concatenate([evenly(members, max(floor, len(members) * size // len(rows))) for members in classes])
