"""Deal rows into stratified parts. A block is a set of rows that stay together; without blocks, each row is one.

No part that is held out ever takes the last of a class, so a model always trains on every class.
"""

import numpy as np
from numpy.typing import NDArray

from dvfi.data.levels import renumber
from dvfi.data.table import Codes, Rows
from dvfi.errors import InputError

TEST_SHARE = 0.25

_HEAVY = 0.02  # a block with this share of a class is placed on its own
_NOWHERE = -1


def hold_out(y: Codes, blocks: Codes | None, seed: int) -> tuple[Rows, Rows]:
    """Training and test rows, 75/25. Where `can_split` holds, there is a test row, and `folds` works on the rest."""
    y, blocks = _numbered(y, blocks)
    test = _deal(y, blocks, np.array([1 - TEST_SHARE, TEST_SHARE]), np.random.default_rng(seed)) == 1
    test = _leaving_every_class(test, y, blocks)
    if not (test.any() and _spare_block(y[~test], blocks[~test]).any()):
        test = _spare_block(y, blocks)
    return np.flatnonzero(~test), np.flatnonzero(test)


def folds(y: Codes, blocks: Codes | None, n_folds: int, seed: int) -> list[tuple[Rows, Rows]]:
    """Training and validation rows of each fold. There are fewer folds where too few blocks can be held out."""
    y, blocks = _numbered(y, blocks)
    fold = _deal(y, blocks, np.full(n_folds, 1 / n_folds), np.random.default_rng(seed))
    held_out = [rows for k in range(n_folds) if (rows := _leaving_every_class(fold == k, y, blocks)).any()]
    held_out = held_out or [_spare_block(y, blocks)]
    if not held_out[0].any():
        raise InputError("Too few rows or groups to validate on: each is the only one of its class. Give more rows.")
    return [(np.flatnonzero(~rows), np.flatnonzero(rows)) for rows in held_out]


def can_split(y: Codes, blocks: Codes | None) -> bool:
    """Whether one block can be tested on and another validated on, with every class still left to train on."""
    y, blocks = _numbered(y, blocks)
    rest = ~_spare_block(y, blocks)
    return bool(_spare_block(y[rest], blocks[rest]).any())


def stratified_sample(y: Codes, size: int, seed: int) -> Rows:
    """`size` rows, in order, with the classes in proportion. Every class gets a row, even if that takes more."""
    if size >= len(y):
        return np.arange(len(y))
    _, y, counts = np.unique(y, return_inverse=True, return_counts=True)
    exact = counts * size / len(y)
    quota = np.maximum(exact.astype(np.intp), 1)
    while quota.sum() < size:
        quota[np.argmax(exact - quota)] += 1
    while quota.sum() > max(size, len(quota)):
        quota[np.argmax(np.where(quota > 1, quota / exact, 0))] -= 1
    shuffled = np.random.default_rng(seed).permutation(len(y))
    by_class = shuffled[np.argsort(y[shuffled], kind="stable")]
    place_in_class = np.arange(len(y)) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.sort(by_class[place_in_class < np.repeat(quota, counts)])


def blocks_per_class(y: Codes, blocks: Codes | None) -> NDArray[np.intp]:
    """How many blocks have each class, in the classes' order."""
    return np.bincount(_pairs(*_numbered(y, blocks))[0])


def _numbered(y: Codes, blocks: Codes | None) -> tuple[Rows, Rows]:
    return renumber(y), np.arange(len(y)) if blocks is None else renumber(blocks)


def _pairs(y: Codes, blocks: Codes) -> tuple[Rows, Rows, NDArray[np.intp]]:
    """Each class and block that share rows, sorted by class, and how many rows they share."""
    span = blocks.max() + 1
    pairs, counts = np.unique(y * span + blocks, return_counts=True)
    return pairs // span, pairs % span, counts


def _deal(y: Rows, blocks: Rows, shares: NDArray[np.float64], rng: np.random.Generator) -> Rows:
    """Each row's part. The rarest class goes first, and later ones make up for the rows that its blocks took along."""
    classes, holders, counts = _pairs(y, blocks)
    sizes, totals = np.bincount(blocks), np.bincount(y)
    bounds = np.searchsorted(classes, np.arange(len(totals) + 1))
    part = np.full(len(sizes), _NOWHERE)
    filled = np.zeros(len(shares))
    for label in np.argsort(totals, kind="stable"):
        pairs = rng.permutation(np.arange(bounds[label], bounds[label + 1]))
        block, weight = holders[pairs], counts[pairs]
        placed = part[block] != _NOWHERE
        held = np.bincount(part[block[placed]], weight[placed], minlength=len(shares))
        block, weight = block[~placed], weight[~placed]

        # Heavy blocks go one by one to the part furthest behind (the Sainte-Laguë rule), roughly the largest first.
        heavy = weight >= _HEAVY * totals[label]
        for i in np.flatnonzero(heavy)[np.argsort(-weight[heavy] * rng.uniform(0.25, 1, heavy.sum()))]:
            part[block[i]] = chosen = np.lexsort((filled / shares, (held + weight[i] / 2) / shares))[0]
            held[chosen] += weight[i]
            filled[chosen] += sizes[block[i]]

        # The light ones are laid end to end, and the line is cut in proportion to what each part still lacks.
        block, weight = block[~heavy], weight[~heavy]
        if len(block):
            lacking = np.maximum(shares * totals[label] - held, 0)
            cuts = np.cumsum(lacking)[:-1] * weight.sum() / lacking.sum()
            part[block] = np.searchsorted(cuts, np.cumsum(weight) - weight / 2)
            filled += np.bincount(part[block], sizes[block], minlength=len(shares))
    return part[blocks]


def _leaving_every_class(held_out: NDArray[np.bool_], y: Rows, blocks: Rows) -> NDArray[np.bool_]:
    """The rows held out, less a block of each class that would otherwise go whole."""
    while not (left := np.bincount(y[~held_out], minlength=y.max() + 1)).all():
        held_out = held_out & (blocks != blocks[np.argmax(y == left.argmin())])
    return held_out


def _spare_block(y: Codes, blocks: Codes) -> NDArray[np.bool_]:
    """The rows of one block whose classes are all in others too. No row, if there is none."""
    classes, holders, _ = _pairs(y, blocks)
    spare = ~np.isin(blocks, holders[np.bincount(classes)[classes] == 1])
    return spare & (blocks == blocks[spare.argmax()])
