"""The trees of a forest or of XGBoost as flat arrays, which the kernels walk."""

import json
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from dvfi.importance.classifier import calling_model
from dvfi.importance.rows import Floats, Indices, dense

FORESTS = (RandomForestClassifier, ExtraTreesClassifier, DecisionTreeClassifier, ExtraTreeClassifier)
type Links = NDArray[np.int32]
type Unsigned = NDArray[np.uint32]
type Singles = NDArray[np.float32]


class Nodes(NamedTuple):
    """Tree t has the nodes `roots[t]:roots[t + 1]`. A parent comes before its children."""

    roots: Indices
    children: Links  # (nodes, 2): left and right, or -1 at a leaf
    feature: Unsigned
    threshold: Singles  # A row goes left if its float32 value is at most this.
    missing_left: NDArray[np.bool_]
    cover: Floats  # The weight of the training rows that came this way.
    value: Floats  # (nodes, width): what a leaf adds to the outputs, from its tree's `first_output` on
    first_output: Indices


class Ancestry(NamedTuple):
    """What lies above each node."""

    parent: Links
    depth: Links
    earlier: Links  # Where the path went from the last split on the same feature as the parent's, or -1.
    distinct: Links  # How many features the path to the node tests.


def is_forest(estimator: Any) -> bool:
    """Exactly one of scikit-learn's own classes: a subclass may predict in any way."""
    return type(estimator) in FORESTS


def forest_inputs(forest: Any, inputs: Any) -> Singles:
    """The numbers that the forest compares with its thresholds, refused where it would refuse them."""
    with calling_model():
        check_is_fitted(forest)
        finite = "allow-nan" if get_tags(forest).input_tags.allow_nan else True
        inputs = validate_data(
            forest, inputs, reset=False, accept_sparse=True, dtype=np.float32, ensure_all_finite=finite
        )
    return dense(inputs, np.float32)


def forest_nodes(forest: Any) -> Nodes:
    """The outputs are the probabilities."""
    trees = [tree.tree_ for tree in getattr(forest, "estimators_", [forest])]

    def joined(name: str) -> NDArray[Any]:
        return np.concatenate([getattr(tree, name) for tree in trees])

    roots = np.cumsum([0, *(tree.node_count for tree in trees)])
    exact, value = joined("threshold"), joined("value")[:, 0]
    nearest = exact.astype(np.float32)
    value /= len(trees)
    return Nodes(
        roots,
        _children(roots, joined("children_left"), joined("children_right")),
        joined("feature").astype(np.uint32),
        np.where(nearest > exact, _just_below(nearest), nearest),
        joined("missing_go_to_left").astype(bool),
        joined("weighted_n_node_samples"),
        value,
        np.zeros(len(trees), dtype=np.intp),
    )


def xgboost_nodes(booster: Any) -> Nodes | None:
    """The outputs are the margins. None for dropout, categorical splits and leaves that hold vectors."""
    boosting = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]
    if boosting["name"] != "gbtree" or boosting.get("weight_drop") or boosting["model"].get("weight_drop"):
        return None
    trees = boosting["model"]["trees"]
    if not trees or any(any(tree["split_type"]) or int(tree["tree_param"]["size_leaf_vector"]) > 1 for tree in trees):
        return None

    def joined(name: str, dtype: type) -> NDArray[Any]:
        return np.array([item for tree in trees for item in tree[name]], dtype=dtype)

    roots = np.cumsum([0, *(len(tree["left_children"]) for tree in trees)])
    conditions = joined("split_conditions", np.float32)  # A split's strict bound, or a leaf's value.
    return Nodes(
        roots,
        _children(roots, joined("left_children", np.intp), joined("right_children", np.intp)),
        joined("split_indices", np.uint32),
        _just_below(conditions),
        joined("default_left", bool),
        joined("sum_hessian", np.float64),
        conditions.astype(np.float64).reshape(-1, 1),
        np.array(boosting["model"]["tree_info"], dtype=np.intp),
    )


def ancestry(nodes: Nodes) -> Ancestry:
    links = Ancestry(*(np.full(len(nodes.feature), start, dtype=np.int32) for start in (-1, 0, -1, 0)))
    _trace(nodes.children, nodes.feature, *links)
    return links


def _children(roots: Indices, left: Indices, right: Indices) -> Links:
    children = np.stack([left, right], axis=1, dtype=np.int32)
    children += np.repeat(roots[:-1], np.diff(roots))[:, None]
    children[left < 0] = -1
    return children


def _just_below(numbers: Singles) -> Singles:
    return np.nextafter(numbers, np.float32(-np.inf))


@njit(cache=True, nogil=True)
def _trace(children: Links, feature: Unsigned, parent: Links, depth: Links, earlier: Links, distinct: Links) -> None:
    for node in range(len(feature)):
        if children[node, 0] < 0:
            continue
        above = node
        while parent[above] >= 0 and feature[parent[above]] != feature[node]:
            above = parent[above]
        repeated = parent[above] >= 0
        for side in range(2):
            child = children[node, side]
            parent[child] = node
            depth[child] = depth[node] + 1
            earlier[child] = above if repeated else -1
            distinct[child] = distinct[node] + (not repeated)
