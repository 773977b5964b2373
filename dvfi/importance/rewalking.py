"""Shuffled predictions of trees, which walk again only where a row's path tests the shuffled column."""

from collections.abc import Callable

import numpy as np
from numba import njit
from numpy.typing import NDArray

from dvfi.importance.nodes import Links, Nodes, Singles, ancestry
from dvfi.importance.rows import Floats, Indices


class TreeMixer:
    """Each tree's rows are ordered by leaf, so those that reach a node are one slice of `order`."""

    method = "tree paths"
    batch = 2**17
    thread_safe = True

    def __init__(
        self, nodes: Nodes, inputs: Singles, owner: Indices, outputs: Floats, head: Callable[[Floats], Floats]
    ) -> None:
        """`outputs` (rows, outputs) are the model's own, and `head` turns their transpose into probabilities."""
        self.nodes, self.inputs, self.owner, self.head = nodes, inputs, owner, head
        self.outputs = np.ascontiguousarray(outputs, dtype=np.float64)
        self.unmixed = head(self.outputs.T.copy())
        self.order = np.tile(np.arange(len(inputs), dtype=np.int32), (len(nodes.first_output), 1))
        self.slices = np.zeros_like(nodes.children)
        self.slices[nodes.roots[:-1], 1] = len(inputs)
        _sort_by_leaf(nodes, inputs, self.order, self.slices)

        # The splits that some row reaches before any other split on their column, grouped by column.
        left = nodes.children[:, 0]
        first = np.flatnonzero(
            (left >= 0) & (ancestry(nodes, owner).earlier[left] < 0) & np.diff(self.slices)[:, 0].astype(bool)
        )
        columns = owner[nodes.feature[first]]
        by_column = np.argsort(columns, kind="stable")
        self.splits, self.columns = first[by_column], columns[by_column]

    def swap(self, column: int, rows: Indices, donors: Indices) -> Floats:
        start, stop = np.searchsorted(self.columns, [column, column + 1])
        outputs = self.outputs[rows]
        if start < stop:
            splits, moved = self.splits[start:stop], self.owner == column
            trees = np.searchsorted(self.nodes.roots, splits, side="right") - 1
            values = self.inputs[donors, moved.argmax()]
            cases = np.lexsort((values, rows))
            bounds = np.searchsorted(rows[cases], np.arange(len(self.inputs) + 1))
            # With several inputs to a column, no one number tells whether two donors share a leaf.
            keys = values[cases] if moved.sum() == 1 else np.full_like(values, np.nan)
            where = self.order, self.slices, splits, trees
            changed = outputs[cases]
            _rewalk(self.nodes, self.inputs, moved, *where, bounds, donors[cases], keys, changed)
            outputs[cases] = changed
        return self.head(outputs.T.copy())


@njit(cache=True, nogil=True)
def _sort_by_leaf(nodes: Nodes, inputs: Singles, order: Links, slices: Links) -> None:
    for tree in range(len(order)):
        for node in range(nodes.roots[tree], nodes.roots[tree + 1]):
            left, right = nodes.children[node, 0], nodes.children[node, 1]
            if left < 0:
                continue
            middle = start = slices[node, 0]
            for place in range(start, slices[node, 1]):
                row = order[tree, place]
                x = inputs[row, nodes.feature[node]]
                order[tree, place], order[tree, middle] = order[tree, middle], row
                middle += (x <= nodes.threshold[node]) | ((x != x) & nodes.missing_left[node])
            slices[left, 0], slices[left, 1] = start, middle
            slices[right, 0], slices[right, 1] = middle, slices[node, 1]


@njit(cache=True, nogil=True)
def _rewalk(
    nodes: Nodes,
    inputs: Singles,
    moved: NDArray[np.bool_],
    order: Links,
    slices: Links,
    splits: Indices,
    trees: Indices,
    bounds: Indices,
    donors: Indices,
    keys: Singles,
    outputs: Floats,
) -> None:
    """Row r has the cases `bounds[r]:bounds[r + 1]`, in rising order of their new value, `keys`.

    A walk notes the lowest threshold that the value stayed under. Until a case passes that, it ends in the same leaf.
    """
    for index in range(len(splits)):
        split, tree = splits[index], trees[index]
        for place in range(slices[split, 0], slices[split, 1]):
            row = order[tree, place]
            if bounds[row] == bounds[row + 1]:
                continue
            own = leaf = split
            limit = np.float32(np.nan)
            for case in range(bounds[row] - 1, bounds[row + 1]):
                is_own = case < bounds[row]  # The first walk is the row's own.
                if is_own or not keys[case] <= limit:
                    donor, leaf, limit = row if is_own else donors[case], split, np.float32(np.inf)
                    while nodes.children[leaf, 0] >= 0:
                        feature, threshold = nodes.feature[leaf], nodes.threshold[leaf]
                        x = inputs[donor if moved[feature] else row, feature]
                        goes_left = (x <= threshold) | ((x != x) & nodes.missing_left[leaf])
                        limit = threshold if moved[feature] & goes_left & (threshold < limit) else limit
                        leaf = nodes.children[leaf, 1 - goes_left]
                if is_own:
                    own, limit = leaf, np.float32(np.nan)
                elif leaf != own:
                    for k in range(nodes.value.shape[1]):
                        outputs[case, nodes.first_output[tree] + k] += nodes.value[leaf, k] - nodes.value[own, k]
