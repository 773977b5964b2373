"""What both measures promise for every kind of model, and the path that each kind takes."""

from dataclasses import dataclass
from functools import cache

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from scipy.special import softmax
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, Normalizer, OneHotEncoder, RobustScaler, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from dvfi import permutation_importance, shap_values
from dvfi.importance.classifier import as_classifier
from dvfi.training.scalers import MaxScaler
from tests.importance.oracles import synthetic

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning", "ignore:.*is deprecated")
TREES, ADDITIVE, GENERAL = "tree paths", "additive first layer", "batched predictions"


class Contrary(RandomForestClassifier):
    def predict_proba(self, X):
        return super().predict_proba(X)[:, ::-1]


class Blending(StandardScaler):
    def transform(self, X):
        return super().transform(X).cumsum(axis=1)


@dataclass(frozen=True)
class Kind:
    model: object
    exact: bool  # of SHAP
    path: str  # of permutation, and of SHAP where that is not exact
    table: str = "numbers"
    bare: bool = False


def imputed(*steps):
    return make_pipeline(SimpleImputer(strategy="median", keep_empty_features=True), *steps)


def encoded(model, *, sparse=False):
    numbers = make_pipeline(SimpleImputer(add_indicator=True), StandardScaler())
    parts = (OneHotEncoder(handle_unknown="ignore"), ["d", "b"]), (numbers, ["c", "a"])
    return make_pipeline(make_column_transformer(*parts, sparse_threshold=float(sparse)), model)


def xgb(**settings):
    return xgboost.XGBClassifier(n_estimators=4, max_depth=3, n_jobs=1, **settings)


def lgbm(**settings):
    return lightgbm.LGBMClassifier(n_estimators=4, n_jobs=1, verbose=-1, **settings)


def mlp(layers=8, **settings):
    return MLPClassifier(layers, learning_rate_init=0.05, max_iter=10, random_state=0, **settings)


FOREST = RandomForestClassifier(4, random_state=0)
KINDS = {
    "forest": Kind(make_pipeline(MaxScaler(), FOREST), True, TREES),
    "extra trees": Kind(ExtraTreesClassifier(4, random_state=0), True, TREES, "array"),
    "searched tree": Kind(GridSearchCV(DecisionTreeClassifier(random_state=0), {"max_depth": [3]}, cv=2), True, TREES),
    "one-hot forest": Kind(encoded(FOREST, sparse=True), True, TREES, "text"),
    "normalised forest": Kind(imputed(Normalizer(), FOREST), False, GENERAL, "array"),
    "forest subclass": Kind(Contrary(4, random_state=0), False, GENERAL),
    "xgboost": Kind(make_pipeline(RobustScaler(), xgb()), True, TREES, "array"),
    "sparse xgboost": Kind(encoded(xgb(), sparse=True), True, TREES, "text"),
    "xgboost booster": Kind(xgb(), True, TREES, bare=True),
    "categorical xgboost": Kind(xgb(enable_categorical=True), True, GENERAL, "categories"),
    "dropout xgboost": Kind(xgb(booster="dart", rate_drop=0.5), True, GENERAL),
    "linear xgboost": Kind(
        imputed(xgboost.XGBClassifier(booster="gblinear", n_estimators=4, n_jobs=1)), False, GENERAL
    ),
    "lightgbm": Kind(lgbm(), True, GENERAL, "categories"),
    "lightgbm booster": Kind(lgbm(), True, GENERAL, bare=True),
    "linear lightgbm": Kind(lgbm(linear_tree=True), False, GENERAL),
    "logistic": Kind(imputed(MinMaxScaler(), SelectKBest(k=3), LogisticRegression()), False, ADDITIVE),
    "one-hot logistic": Kind(encoded(LogisticRegression(), sparse=True), False, ADDITIVE, "text"),
    "normalised logistic": Kind(imputed(Normalizer(), LogisticRegression()), False, ADDITIVE, "array"),
    "l1-normalised logistic": Kind(imputed(Normalizer("l1"), LogisticRegression()), False, GENERAL),
    "scaler subclass": Kind(imputed(Blending(), LogisticRegression()), False, GENERAL),
    "components": Kind(imputed(PCA(2), LogisticRegression()), False, GENERAL),
    "mlp": Kind(imputed(StandardScaler(), mlp()), False, ADDITIVE, "array"),
    "deep mlp": Kind(encoded(mlp((8, 4), activation="tanh")), False, ADDITIVE, "text"),
    "normalised mlp": Kind(imputed(Normalizer(), mlp(activation="logistic")), False, ADDITIVE),
    "naive bayes": Kind(encoded(GaussianNB(var_smoothing=1e-3)), False, ADDITIVE, "text"),
    "normalised naive bayes": Kind(imputed(Normalizer(), GaussianNB()), False, ADDITIVE),
    "unknown": Kind(encoded(HistGradientBoostingClassifier(max_iter=3)), False, GENERAL, "text"),
}


@cache
def fitted(name, n_classes):
    kind, (X, y) = KINDS[name], synthetic(270, 5, n_classes, missing=0.05)
    if kind.table != "array":
        X = pd.DataFrame(X, columns=list("abcde"), index=np.arange(len(X))[::-1])
    if kind.table in ("text", "categories"):
        levels = {column: X[column].map("level {}".format) for column in "bd"}
        X = X.assign(**levels).astype(dict.fromkeys(levels, "category" if kind.table == "categories" else "str"))
    model = clone(kind.model).fit(X[70:], y[70:])
    if kind.bare:
        model = model.get_booster() if isinstance(model, xgboost.XGBClassifier) else model.booster_
    return model, X[:70], y[:70]


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("name", KINDS)
def test_shap_adds_up_under_the_users_columns_on_any_number_of_threads(name, n_classes):
    kind, (model, X, _) = KINDS[name], fitted(name, n_classes)
    options = {"background": X[:5], "n_permutations": 2, "random_state": 0}
    result, predict = shap_values(model, X, n_jobs=1, **options), as_classifier(model).probabilities
    assert result.shape == (70, 5, n_classes)
    assert result.feature_names == (["x0", "x1", "x2", "x3", "x4"] if kind.table == "array" else list("abcde"))
    assert result.exact == kind.exact
    output = result.base_values + result.values.sum(axis=1)
    if result.units == "log-odds":
        output = softmax(output / 2 if n_classes == 2 else output, axis=1)
    np.testing.assert_allclose(output, predict(X), atol=1e-5)
    np.testing.assert_array_equal(result.values, shap_values(model, X, n_jobs=3, **options).values)
    if kind.table == "text":
        assert np.abs(result.values[:, 4]).max() < 1e-12, "The encoder drops this column."
    if not kind.exact:
        assert kind.path in result.method
        np.testing.assert_allclose(result.values, shap_values(predict, X, **options).values, atol=1e-7)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("name", KINDS)
def test_permutation_equals_plain_prediction_on_any_number_of_threads(name, n_classes):
    (model, X, y), options = fitted(name, n_classes), {"n_repeats": 3, "random_state": 0}
    untouched = pd.DataFrame(X).copy()
    table = permutation_importance(model, X, y, n_jobs=1, **options)
    assert table.attrs["method"] == KINDS[name].path
    assert list(table) == ["importance", "std_error", "log_loss", "log_loss_std_error"]
    assert table["log_loss"].any()
    plain = permutation_importance(as_classifier(model).probabilities, X, y, **options)
    pd.testing.assert_frame_equal(table, plain, atol=1e-6)
    pd.testing.assert_frame_equal(table, permutation_importance(model, X, y, n_jobs=3, **options), check_exact=True)
    pd.testing.assert_frame_equal(pd.DataFrame(X), untouched)
