"""Shuffled predictions of trees, which walk again only where a shuffled cell turns a row off its own path.

Indices are unsigned where they can be, which spares Numba a test for negative ones at every look-up.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from dvfi.importance.nodes import Nodes, Singles, Unsigned
from dvfi.importance.rows import Floats, Indices


class Paths(NamedTuple):
    """Where the table's own rows go. The rows that reach a node are one slice of its tree's `order`."""

    order: Unsigned  # (trees, rows)
    leaves: Unsigned  # (trees, rows)
    slices: Unsigned  # (nodes, 2)


class TreeMixer:
    method = "tree paths"
    batch = 2**17
    thread_safe = True

    def __init__(
        self, nodes: Nodes, inputs: Singles, owner: Indices, outputs: NDArray[Any], head: Callable[[Floats], Floats]
    ) -> None:
        """`outputs` (rows, outputs) are the model's own, and `head` turns their transpose into probabilities."""
        self.nodes, self.inputs, self.owner, self.head = nodes, inputs, owner, head
        self.outputs = np.ascontiguousarray(outputs, dtype=np.float64)
        self.unmixed = head(self.outputs.T.copy())
        order = np.tile(np.arange(len(inputs), dtype=np.uint32), (len(nodes.first_output), 1))
        self.paths = Paths(order, np.empty_like(order), np.zeros(nodes.children.shape, dtype=np.uint32))
        self.paths.slices[nodes.roots[:-1], 1] = len(inputs)
        _follow(nodes, inputs, self.paths)

        reached = np.flatnonzero((nodes.children[:, 0] >= 0) & np.less(*self.paths.slices.T))
        columns = owner[nodes.feature[reached]]
        by_column = np.argsort(columns, kind="stable")
        self.splits, self.columns = reached[by_column], columns[by_column]

    def swap(self, column: int, rows: Indices, donors: Indices) -> Floats:
        splits = self.splits[slice(*np.searchsorted(self.columns, [column, column + 1]))]
        by_tree = np.searchsorted(splits, self.nodes.roots)
        by_row = np.searchsorted(rows, np.arange(len(self.inputs) + 1)).astype(np.uint32)
        moved, cases = (self.owner == column).view(np.uint8), np.stack([rows, donors], axis=1).astype(np.uint32)
        outputs, scratch = self.outputs[rows], np.zeros((4, len(rows) + 1), dtype=np.uint32)
        _rewalk(self.nodes, self.inputs, self.paths, splits, by_tree, cases, by_row, moved, scratch, outputs)
        return self.head(outputs.T.copy())


@njit(inline="always")
def _goes_left(x: float, threshold: float, missing_left: bool) -> bool:
    return (x <= threshold) | ((x != x) & missing_left)


@njit(cache=True, nogil=True)
def _follow(nodes: Nodes, inputs: Singles, paths: Paths) -> None:
    order, leaves, slices = paths
    for tree in range(len(order)):
        for node in range(nodes.roots[tree], nodes.roots[tree + 1]):
            left, right = nodes.children[node, 0], nodes.children[node, 1]
            start, stop = np.intp(slices[node, 0]), np.intp(slices[node, 1])
            if left < 0:
                for place in range(start, stop):
                    leaves[tree, order[tree, place]] = node
                continue
            feature, threshold, missing_left = nodes.feature[node], nodes.threshold[node], nodes.missing_left[node]
            middle = start
            for place in range(start, stop):
                row = order[tree, place]
                order[tree, place], order[tree, middle] = order[tree, middle], row
                middle += _goes_left(inputs[row, feature], threshold, missing_left)
            slices[left, 0], slices[left, 1] = start, middle
            slices[right, 0], slices[right, 1] = middle, stop


@njit(cache=True, nogil=True)
def _rewalk(
    nodes: Nodes,
    inputs: Singles,
    paths: Paths,
    splits: Indices,
    by_tree: Indices,
    cases: Unsigned,
    by_row: Unsigned,
    moved: NDArray[np.uint8],
    scratch: Unsigned,
    outputs: Floats,
) -> None:
    """A case is a row and a donor, whose inputs it takes where they are `moved`. Tree t has the column's splits
    `splits[by_tree[t]:by_tree[t + 1]]`, and row r has the cases `by_row[r]:by_row[r + 1]`.

    The cases that turn off their path in a tree then walk in step, a level at a time. No branch depends on their way,
    and the processor overlaps their look-ups.
    """
    last_turn, turned, walking, at = scratch[0], scratch[1], scratch[2], scratch[3]
    for tree in range(len(by_tree) - 1):
        n_turned = 0
        for index in range(by_tree[tree], by_tree[tree + 1]):
            split = splits[index]
            feature, threshold, missing_left = nodes.feature[split], nodes.threshold[split], nodes.missing_left[split]
            for side in range(2):
                child, other = nodes.children[split, side], nodes.children[split, 1 - side]
                for place in range(paths.slices[child, 0], paths.slices[child, 1]):
                    row = paths.order[tree, place]
                    for case in range(by_row[row], by_row[row + 1]):
                        elsewhere = _goes_left(inputs[cases[case, 1], feature], threshold, missing_left) == side
                        turns = np.uint32(elsewhere & (last_turn[case] <= tree))
                        last_turn[case] = max(last_turn[case], turns * (tree + 1))
                        turned[n_turned], at[n_turned] = case, other
                        n_turned += int(turns)

        n_walking = 0
        for slot in range(n_turned):
            walking[n_walking] = slot
            n_walking += nodes.children[at[slot], 0] >= 0
        while n_walking:
            n_before, n_walking = n_walking, 0
            for index in range(n_before):
                walker = walking[index]
                node = at[walker]
                feature = nodes.feature[node]
                x = inputs[cases[turned[walker], moved[feature]], feature]
                at[walker] = nodes.children[node, 1 - _goes_left(x, nodes.threshold[node], nodes.missing_left[node])]
                walking[n_walking] = walker
                n_walking += nodes.children[at[walker], 0] >= 0

        for slot in range(n_turned):
            changed, leaf = turned[slot], at[slot]
            own = paths.leaves[tree, cases[changed, 0]]
            for k in range(nodes.value.shape[1]):
                outputs[changed, nodes.first_output[tree] + k] += nodes.value[leaf, k] - nodes.value[own, k]
