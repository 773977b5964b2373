import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, OneHotEncoder, StandardScaler
from xgboost import XGBClassifier

from dvfi.importance.trees import tree_measures
from tests.importance.oracles import synthetic

X, Y = synthetic()
X = pd.DataFrame(X, columns=list("abcde")).assign(e=1.0)


@pytest.mark.parametrize("measure", ["gain", "cover", "frequency", "total_gain", "total_cover"])
def test_xgboost_measures_equal_its_own_and_an_unused_column_has_zero(measure):
    model = XGBClassifier(n_estimators=5, n_jobs=1).fit(X, Y)
    own = model.get_booster().get_score(importance_type=measure.replace("frequency", "weight"))
    assert tree_measures(model, X.columns)[measure].to_dict() == pytest.approx(own | {"e": 0}, rel=1e-5)


def test_gini_equals_the_forests_own():
    model = make_pipeline(StandardScaler(), RandomForestClassifier(5, random_state=0)).fit(X, Y)
    np.testing.assert_array_equal(tree_measures(model, X.columns)["gini"], model[-1].feature_importances_)


def test_lightgbm_measures_equal_its_own():
    model = LGBMClassifier(n_estimators=5, n_jobs=1, verbose=-1).fit(X, Y)
    table = tree_measures(model, X.columns)
    np.testing.assert_array_equal(table["frequency"], model.booster_.feature_importance("split"))
    np.testing.assert_array_equal(table["total_gain"], model.booster_.feature_importance("gain"))


def test_an_expanded_column_adds_totals_before_taking_means():
    encode = make_column_transformer((OneHotEncoder(sparse_output=False), ["b"]), remainder="passthrough")
    model = make_pipeline(encode, XGBClassifier(n_estimators=5, n_jobs=1)).fit(X, Y)
    splits = model[-1].get_booster().trees_to_dataframe()
    gains = splits.loc[splits["Feature"].isin([f"f{index}" for index in range(X["b"].nunique())]), "Gain"]
    row = tree_measures(model, X.columns).loc["b"]
    assert (row["frequency"], row["gain"]) == pytest.approx((len(gains), gains.mean()), rel=1e-5)


@pytest.mark.parametrize("model", [LogisticRegression(), make_pipeline(Normalizer(), RandomForestClassifier(2))])
def test_other_models_and_mixed_columns_give_no_measure(model):
    assert tree_measures(model.fit(X, Y), X.columns).shape == (5, 0)
