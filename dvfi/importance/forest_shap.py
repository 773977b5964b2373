"""Exact path-dependent SHAP values of a forest, by Gauss-Legendre quadrature.

For a leaf with value v and a feature j on its path, let p_j be the share of the training weight that the path's splits
on j let through, and s_j be 1 if they all let the row through, else 0. The Shapley weights are Beta integrals, so the
leaf gives feature i

    v * integral from 0 to 1 of a_i(t) * prod_j f_j(t) dt,    f_j = (1 - t) p_j + t s_j,    a_i = (s_i - p_i) / f_i.

With D features on the path the integrand is a polynomial of degree D - 1, which ceil(D / 2) points integrate exactly.
One tour of the tree serves every leaf. Going down an edge multiplies the product by the ratio of its feature's new f to
its old one. Coming up, the edge credits its feature with the change in a, times the sum of v * product over the leaves
below. Products and sums have no negative terms, so nothing cancels however deep the tree.
"""

from functools import cache
from math import ceil

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.special import roots_sh_legendre

from dvfi.importance.lanes import LANES, accumulate, full, load, store, zeros
from dvfi.importance.nodes import Ancestry, Nodes, Singles, ancestry
from dvfi.importance.rows import Floats, Indices
from dvfi.threads import thread_map

BLOCKS_PER_TASK = 10
FLOOR = 1e-20  # Added to each product, since arithmetic on subnormal numbers is a hundred times slower.
type Flags = NDArray[np.bool_]


def forest_shap(nodes: Nodes, inputs: Singles, owner: Indices, n_columns: int, threads: int) -> tuple[Floats, Floats]:
    """The values (rows, columns, classes), with each input's credited to its `owner`, and each class's base value."""
    (n_rows, n_features), n_classes = inputs.shape, nodes.value.shape[1]
    links, sizes, leaf = ancestry(nodes), np.diff(nodes.roots), nodes.children[:, 0] < 0
    base = (leaf * nodes.cover / np.repeat(nodes.cover[nodes.roots[:-1]], sizes)) @ nodes.value
    # Probabilities add up to 1, so one class's values follow from the others'. The commonest saves the most work.
    implied = base.argmax()
    holds = (nodes.value != 0) & leaf[:, None] & (np.arange(n_classes) != implied)
    share = np.ones(len(leaf))
    _survey(nodes, links, holds, share)
    wanted = holds.any(axis=1)
    n_points = (np.maximum.reduceat(links.distinct * wanted, nodes.roots[:-1]).astype(np.intp) + 1) // 2
    levels, most = int(links.depth.max()) + 1, int(n_points.max())
    rules = np.stack([np.pad(_rule(n), ((0, 0), (0, most - n))) for n in range(most + 1)])
    values = np.empty((n_rows, n_columns, n_classes))
    task = LANES * min(BLOCKS_PER_TASK, ceil(n_rows / LANES / threads))

    def explain(first: int) -> None:
        rows = inputs[first : first + task]
        n_blocks = ceil(len(rows) / LANES)
        cells = zeros(n_blocks, n_features)
        cells[:] = np.resize(rows, (n_blocks, LANES, n_features)).transpose(0, 2, 1)
        credits = zeros(n_blocks, n_columns, n_classes, dtype=np.float64)
        edges = np.empty((sizes.max(), most, 5), dtype=np.float32)
        stacks = zeros(levels), zeros(levels * most), zeros(n_classes * levels * most), np.empty(n_classes, np.intp)
        _explain(nodes, links, holds, wanted, share, n_points, rules, owner, cells, edges, *stacks, credits)
        credits[:, :, implied] = -credits.sum(axis=2)
        values[first : first + task] = credits.transpose(0, 3, 1, 2).reshape(-1, n_columns, n_classes)[: len(rows)]

    thread_map(explain, range(0, n_rows, task), threads)
    return values, base


@cache
def _rule(n_points: int) -> Floats:
    """The points and the weights on [0, 1]."""
    return np.array(roots_sh_legendre(n_points)) if n_points else np.empty((2, 0))


@njit(cache=True, nogil=True)
def _survey(nodes: Nodes, links: Ancestry, holds: Flags, share: Floats) -> None:
    """Spread the leaves' classes to the nodes above them, and find each node's p for the feature that led to it."""
    for node in range(len(share) - 1, -1, -1):
        left, right = nodes.children[node, 0], nodes.children[node, 1]
        for k in range(holds.shape[1] if left >= 0 else 0):
            holds[node, k] = holds[left, k] | holds[right, k]
    for node in range(len(share)):
        parent, earlier = links.parent[node], links.earlier[node]
        if parent >= 0:
            share[node] = (share[earlier] if earlier >= 0 else 1.0) * nodes.cover[node] / nodes.cover[parent]


@njit(cache=True, nogil=True, error_model="numpy")
def _explain(
    nodes: Nodes,
    links: Ancestry,
    holds: Flags,
    wanted: Flags,
    share: Floats,
    n_points: Indices,
    rules: Floats,
    owner: Indices,
    cells: Singles,
    edges: Singles,
    passes: Singles,
    products: Singles,
    sums: Singles,
    tops: Indices,
    credits: Floats,
) -> None:
    """Add every tree's values to `credits`, a block of rows at a time.

    By depth, `passes` holds s of the edge's feature and `products` the product at each point. Each class has a stack
    in `sums`, on which a finished subtree that holds the class leaves its sum at each point.
    """
    n_blocks, n_columns, n_classes = credits.shape[:3]
    one = full(1)
    store(passes, 0, one)

    for tree in range(len(n_points)):
        root, n = nodes.roots[tree], n_points[tree]
        if n == 0:
            continue
        for point in range(n):
            store(products, point, one)
        # An edge's ratio is e0 + e1 * (s before) + e2 * (s after). Its weighted change in a is e3 for a row that it
        # lets through and e4 for one that it is the first to stop.
        for node in range(root + 1, nodes.roots[tree + 1]):
            new, old = share[node], share[links.earlier[node]] if links.earlier[node] >= 0 else 1.0
            for point in range(n if wanted[node] else 0):
                t, weight = rules[n, 0, point], rules[n, 1, point]
                over_old = 1 / ((1 - t) * old + t)
                edges[node - root, point, 0] = new / old
                edges[node - root, point, 1] = (1 - t) * new * over_old - new / old
                edges[node - root, point, 2] = t * over_old
                edges[node - root, point, 3] = weight * ((1 - new) / ((1 - t) * new + t) - (1 - old) * over_old)
                edges[node - root, point, 4] = weight * (-1 / (1 - t) - (1 - old) * over_old)

        for block in range(n_blocks):
            for k in range(n_classes):
                tops[k] = k * len(products)
            node, descending = nodes.children[root, 0], True
            while node != root:
                parent, depth, edge = links.parent[node], links.depth[node], node - root
                left, right = nodes.children[node, 0], nodes.children[node, 1]
                is_left = node == nodes.children[parent, 0]
                if wanted[node]:
                    feature = nodes.feature[parent]
                    before = load(passes, links.depth[links.earlier[node]] if links.earlier[node] >= 0 else 0)
                    if descending:
                        x, threshold = load(cells, block * len(owner) + feature), nodes.threshold[parent]
                        missing_left = nodes.missing_left[parent]
                        without_missing = x > threshold if missing_left else x <= threshold
                        after = before * (one - without_missing if is_left == missing_left else without_missing)
                        store(passes, depth, after)
                        for point in range(n):
                            ratio = before * edges[edge, point, 1] + edges[edge, point, 0]
                            ratio = after * edges[edge, point, 2] + ratio
                            store(products, depth * n + point, load(products, (depth - 1) * n + point) * ratio + FLOOR)
                        if left >= 0:
                            node = left
                            continue
                    after, column = load(passes, depth), block * n_columns + owner[feature]
                    for k in range(n_classes):
                        if not holds[node, k]:
                            continue
                        top = tops[k]
                        if left < 0:
                            for point in range(n):
                                store(sums, top + point, load(products, depth * n + point) * nodes.value[node, k])
                            top += n
                        elif holds[left, k] and holds[right, k]:
                            top -= n
                            for slot in range(top - n, top):
                                store(sums, slot, load(sums, slot) + load(sums, slot + n))
                        tops[k] = top
                        through = stopped = full(0)
                        for point in range(n):
                            below = load(sums, top - n + point)
                            through = through + below * edges[edge, point, 3]
                            stopped = stopped + below * edges[edge, point, 4]
                        accumulate(credits, column * n_classes + k, through * after + stopped * (before - after))
                node, descending = (nodes.children[parent, 1], True) if is_left else (parent, False)
