import numpy as np
import pytest
import shap
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from dvfi.importance.shapley import attribute
from tests.importance.oracles import path_dependent, synthetic


@given(
    kind=st.sampled_from([RandomForestClassifier, ExtraTreesClassifier, DecisionTreeClassifier]),
    n_classes=st.integers(2, 5),
    missing=st.sampled_from([0, 0.2]),
    class_weight=st.sampled_from([None, "balanced"]),
    growth=st.sampled_from([{}, {"min_samples_leaf": 5}, {"max_leaf_nodes": 9}, {"max_depth": 1}]),
    seed=st.integers(0, 99),
)
def test_small_trees_equal_brute_force(kind, n_classes, missing, class_weight, growth, seed):
    X, y = synthetic(70, 6, n_classes, missing=missing, seed=seed)
    size = {} if kind is DecisionTreeClassifier else {"n_estimators": 3}
    model = kind(class_weight=class_weight, random_state=seed, **growth, **size).fit(X[3:], y[3:])
    X[0, :2] = np.nan
    expected = [path_dependent(model, row) for row in X[:4]]
    np.testing.assert_allclose(attribute(model, X[:4]).values, expected, atol=1e-6)


def test_large_trees_equal_shap():
    X, y = synthetic(1500, 20, 4)
    model = RandomForestClassifier(10, random_state=0).fit(X[150:], y[150:])
    result, expected = attribute(model, X[:150]), shap.TreeExplainer(model)(X[:150])
    np.testing.assert_allclose(result.values, expected.values, atol=1e-6)
    np.testing.assert_allclose(result.base_values, expected.base_values, atol=1e-6)


@pytest.mark.parametrize("class_weight", [None, {0: 1, 1: 50, 2: 0.1}])
@pytest.mark.parametrize("missing", [0, 0.001])
def test_very_deep_sparse_forests_add_up_to_the_prediction(class_weight, missing):
    rng = np.random.default_rng(0)
    X, y = (rng.random((1000, 700)) < 0.003).astype(float), rng.integers(3, size=1000)
    X[rng.random(X.shape) < missing] = np.nan
    model = RandomForestClassifier(3, class_weight=class_weight, random_state=0).fit(X, y)
    assert max(tree.get_depth() for tree in model.estimators_) > 150
    result = attribute(model, X[:100])
    np.testing.assert_allclose(result.base_values + result.values.sum(axis=1), model.predict_proba(X[:100]), atol=1e-5)


def test_features_of_a_deep_conjunction_get_the_values_worked_by_hand():
    # Only the row of zeros is of class 1, so the tree is a chain of splits that each set one row aside. The worth of a
    # coalition is the product, over the splits outside it, of the share that goes on.
    depth = 160
    X, y = np.vstack([np.eye(depth), np.zeros(depth)]), np.arange(depth + 1) // depth
    model = DecisionTreeClassifier(random_state=0).fit(X, y)
    shares = 1 - 1 / np.arange(depth + 1, 1, -1)
    expected = []
    for split in range(depth):
        others = np.polynomial.Polynomial([1.0])
        for share in np.delete(shares, split):
            others = np.polynomial.Polynomial(np.convolve(others.coef, [share, 1 - share]))
        expected.append((1 - shares[split]) * others.integ()(1))
    order = model.tree_.feature[model.tree_.feature >= 0]
    np.testing.assert_allclose(attribute(model, X[-1:]).values[0, order, 1], expected, atol=1e-6)


def test_a_value_on_a_threshold_goes_where_the_tree_sends_it():
    X, y = synthetic()
    model = ExtraTreesClassifier(3, random_state=0).fit(X, y)
    tree = model.estimators_[0].tree_
    splits = np.flatnonzero(tree.feature >= 0)
    X[np.arange(len(splits)), tree.feature[splits]] = tree.threshold[splits]
    X[100:, tree.feature[0]] = np.float32(tree.threshold[0])
    result = attribute(model, X)
    np.testing.assert_allclose(result.base_values + result.values.sum(axis=1), model.predict_proba(X), atol=1e-6)


@pytest.mark.parametrize("y", [[0, 0, 0, 0], [0, 1, 1, 1]])
def test_a_tree_without_splits_credits_nothing(y):
    model = DecisionTreeClassifier().fit(np.ones((4, 2)), y)
    result = attribute(model, np.zeros((3, 2)))
    assert not result.values.any()
    np.testing.assert_allclose(result.base_values, model.predict_proba(np.zeros((3, 2))))
