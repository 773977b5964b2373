import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, parametrize_with_checks

from dvfi import InputError, ValuationSelector
from dvfi.selection.rule import Cut, Rule
from tests.selection.test_rule import FORMAT_1
from tests.valuation.tables import noise, visits


@pytest.fixture
def data():
    X = visits(6000).drop(columns="weight_again").set_axis(np.arange(6000)[::-1])
    return X, X.pop("outcome")


@parametrize_with_checks([ValuationSelector()])
def test_it_passes_scikit_learns_checks(estimator, check):
    check(estimator)


def test_it_refuses_other_columns_than_it_was_fitted_on():
    check_dataframe_column_names_consistency("ValuationSelector", ValuationSelector())


def test_kept_columns_come_out_as_they_went_in(data):
    X, y = data
    selector = ValuationSelector().fit(X, y)
    pd.testing.assert_frame_equal(selector.transform(X), X[["weight", "ward"]])
    assert selector.get_feature_names_out().tolist() == X.columns[selector.get_support()].tolist() == ["weight", "ward"]


def test_it_leads_a_pipeline_on_a_raw_table(data):
    encode = make_column_transformer(
        (StandardScaler(), make_column_selector(dtype_include="number")),
        (OneHotEncoder(), make_column_selector(dtype_exclude="number")),
    )
    pipeline = make_pipeline(ValuationSelector(), encode, LogisticRegression())
    assert cross_val_score(pipeline, *data, cv=2, error_score="raise").min() > 0.7


def test_an_array_gives_an_array():
    X = noise(3000, 3).to_numpy()
    np.testing.assert_array_equal(ValuationSelector().fit_transform(X, X[:, 2] > 0), X[:, [2]])


@pytest.mark.parametrize(
    ("rule", "dropped"),
    [
        ("paper", {"visit_id", "weight", "weight_in_grams"}),
        (FORMAT_1, {"visit_id", "weight_in_grams", "pulse", "smoker", "site"}),
        (Rule("mine", (), (Cut("missing_share", 0.5),), guarded=False), {"smoker"}),
    ],
)
def test_the_rule_is_a_name_a_path_or_a_rule(data, rule, dropped):
    X = data[0].drop(columns="patient")
    assert set(X) - set(ValuationSelector(rule).fit_transform(X)) == dropped


def test_a_declared_kind_overrides_the_one_found(data):
    assert "visit_id" in ValuationSelector(kinds={"visit_id": "number"}).fit_transform(data[0])


def test_an_error_quotes_no_cell():
    with pytest.raises(InputError, match="Reshape your data") as error:
        ValuationSelector().fit(["Ada Lovelace", "Alan Turing"])
    assert "Ada" not in str(error.value)
