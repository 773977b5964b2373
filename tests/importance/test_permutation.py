import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import inspection
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from dvfi import InputError, permutation_importance
from dvfi.importance.rewalking import TreeMixer
from tests.importance.oracles import synthetic


def assert_paths_agree(model, X, y):
    fast, general = (permutation_importance(way, X, y, random_state=0) for way in (model, model.predict_proba))
    assert (fast.attrs["method"], general.attrs["method"]) == ("tree paths", "batched predictions")
    np.testing.assert_allclose(fast, general, atol=1e-6)


def test_a_seed_gives_the_results_of_scikit_learn():
    X, y = synthetic()
    model = LogisticRegression().fit(X, y)
    table = permutation_importance(model, X, y, n_repeats=4, random_state=3)
    scoring = ["f1_weighted", "neg_log_loss"]
    f1, loss = inspection.permutation_importance(model, X, y, scoring=scoring, n_repeats=4, random_state=3).values()
    np.testing.assert_allclose(table["importance"], f1.importances_mean, atol=1e-12)
    np.testing.assert_allclose(table["std_error"], f1.importances.std(axis=1, ddof=1) / 2, atol=1e-12)
    np.testing.assert_allclose(table["log_loss"], loss.importances_mean, atol=1e-12)
    np.testing.assert_allclose(table["log_loss_std_error"], loss.importances.std(axis=1, ddof=1) / 2, atol=1e-12)


def test_a_class_that_the_model_never_saw_counts_as_in_scikit_learn():
    X, y = synthetic()
    model = LogisticRegression().fit(X[y > 0], y[y > 0])
    expected = inspection.permutation_importance(model, X, y, scoring="f1_weighted", n_repeats=2, random_state=0)
    table = permutation_importance(model, X, y, n_repeats=2, random_state=0)
    np.testing.assert_allclose(table["importance"], expected.importances_mean, atol=1e-12)


@given(boosted=st.booleans(), n_classes=st.integers(2, 4), missing=st.sampled_from([0, 0.3]), seed=st.integers(0, 99))
def test_walking_again_agrees_with_predicting_again(boosted, n_classes, missing, seed):
    X, y = synthetic(120, 4, n_classes, missing=missing, seed=seed)
    model = XGBClassifier(n_estimators=4, n_jobs=1) if boosted else RandomForestClassifier(4, random_state=seed)
    model.fit(X[40:], y[40:])
    X[:3, 0] = np.nan
    assert_paths_agree(model, X[:40], y[:40])


@pytest.mark.parametrize("kind", [RandomForestClassifier, ExtraTreesClassifier, XGBClassifier])
def test_values_on_and_beside_thresholds_agree(kind):
    X, y = synthetic()
    model = kind(n_estimators=4, max_depth=3, n_jobs=1, random_state=0).fit(X, y)
    if kind is XGBClassifier:
        splits = model.get_booster().trees_to_dataframe().query("Feature != 'Leaf'")
        features, cuts = splits["Feature"].str[1:].astype(int).to_numpy(), splits["Split"].to_numpy()
    else:
        trees = [tree.tree_ for tree in model.estimators_]
        features, cuts = (np.concatenate([getattr(tree, name) for tree in trees]) for name in ("feature", "threshold"))
    for feature in np.unique(features[features >= 0]):
        on = cuts[features == feature]
        beside = [np.nextafter(on.astype(np.float32), np.float32(end)) for end in (-np.inf, np.inf)]
        X[:, feature] = np.random.default_rng(feature).choice(np.concatenate([on, *beside]), len(X))
    assert_paths_agree(model, X, y)


def test_xgboost_keeps_its_best_round_and_its_missing_marker():
    X, y = synthetic()
    model = XGBClassifier(n_estimators=50, early_stopping_rounds=3, missing=0.0, n_jobs=1)
    model.fit(X[:100], y[:100], eval_set=[(X[100:], y[100:])], verbose=False)
    assert model.best_iteration + 1 < model.get_booster().num_boosted_rounds()
    assert_paths_agree(model, X, y)


def test_rows_in_several_batches_agree(monkeypatch):
    monkeypatch.setattr(TreeMixer, "batch", 97)
    X, y = synthetic()
    assert_paths_agree(RandomForestClassifier(4, random_state=0).fit(X, y), X, y)


def test_an_encoding_too_wide_to_hold_dense_is_predicted_in_batches():
    X = np.arange(6000).reshape(-1, 1)
    model = make_pipeline(OneHotEncoder(), LogisticRegression(tol=1e-8)).fit(X, X[:, 0] % 2)
    table = permutation_importance(model, X, X[:, 0] % 2, n_repeats=1, random_state=0)
    assert table.attrs["method"] == "batched predictions"
    assert table.loc["x0", "importance"] == pytest.approx(0.5, abs=0.03)


def test_an_unused_column_scores_exactly_zero():
    X, y = synthetic()
    model = DecisionTreeClassifier(random_state=0).fit(X * [1, 1, 1, 1, 0], y)
    assert not permutation_importance(model, X, y).loc["x4"].any()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": [0, 1]}, "one label per row"),
        ({"y": ["other"] * 200}, "No label in y"),
        ({"n_repeats": 0}, "n_repeats"),
        ({"n_jobs": "all"}, "n_jobs"),
        ({"random_state": "seed"}, "random_state"),
        ({"X": np.empty((0, 5))}, "at least one row"),
    ],
)
def test_bad_input_names_its_cause(change, message):
    X, y = synthetic()
    with pytest.raises(InputError, match=message):
        permutation_importance(LogisticRegression().fit(X, y), **{"X": X, "y": y} | change)
