"""Synthetic tables, and Shapley values by their definition."""

from itertools import product
from math import comb

import numpy as np


def synthetic(n_rows=200, n_features=5, n_classes=3, *, missing=0.0, seed=0):
    """Every other feature takes few values. The class depends on an interaction, and never on the last feature."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, n_features))
    X[:, 1::2] = X[:, 1::2].round()
    signal = X[:, 0] + X[:, 1] * X[:, 2] + 0.5 * rng.normal(size=n_rows)
    X[rng.random(X.shape) < missing] = np.nan
    return X, signal.argsort().argsort() * n_classes // n_rows


def shapley(worth, n_features):
    """Shape (features, classes), from the worth of every coalition. `worth` takes all of them as a boolean matrix."""
    coalitions = np.array(list(product([False, True], repeat=n_features)))
    worths = np.asarray(worth(coalitions))
    values = []
    for member in coalitions.T:
        weights = [1 / (n_features * comb(n_features - 1, size)) for size in coalitions[~member].sum(axis=1)]
        values.append(weights @ (worths[member] - worths[~member]))
    return np.array(values)


def interventional(model, row, background):
    def worth(coalitions):
        return np.mean([model.predict_proba(np.where(coalitions, row, other)) for other in background], axis=0)

    return shapley(worth, len(row))


def path_dependent(forest, row):
    """Where a split's feature is not in the coalition, a row goes both ways in the training weights' proportions."""

    def expected(tree, node, coalitions):
        left, right, weight = tree.children_left[node], tree.children_right[node], tree.weighted_n_node_samples
        if left < 0:
            return tree.value[node]
        x = np.float32(row[tree.feature[node]])
        goes_left = tree.missing_go_to_left[node] if np.isnan(x) else x <= tree.threshold[node]
        share = np.where(coalitions[:, tree.feature[node]], goes_left, weight[left] / weight[node])[:, None]
        return share * expected(tree, left, coalitions) + (1 - share) * expected(tree, right, coalitions)

    def worth(coalitions):
        trees = getattr(forest, "estimators_", [forest])
        return sum(expected(tree.tree_, 0, coalitions) * np.ones((len(coalitions), 1)) for tree in trees) / len(trees)

    return shapley(worth, len(row))
