import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import shap
import xgboost
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from dvfi import InputError, permutation_importance, shap_values
from tests.importance.oracles import synthetic

X, Y = synthetic()
FRAME = pd.DataFrame(X, columns=list("abcde"))


def test_xgboost_values_are_its_own_contributions():
    model = xgboost.XGBClassifier(n_estimators=5, n_jobs=1).fit(X, Y)
    own = model.get_booster().predict(xgboost.DMatrix(X), pred_contribs=True)
    np.testing.assert_array_equal(shap_values(model, X).values, own[..., :-1].swapaxes(1, 2))


@pytest.mark.parametrize("n_rows", [3, 5, 20])
def test_the_explanation_slices_by_name_as_shap_plots_do(n_rows):
    model = RandomForestClassifier(3, random_state=0).fit(FRAME, np.array(["low", "mid", "high"])[Y])
    explanation = shap_values(model, FRAME[:n_rows])
    assert isinstance(explanation, shap.Explanation)
    np.testing.assert_array_equal(explanation[:, :, "low"].values, explanation.values[:, :, 1])
    one = explanation[0, :, 1]
    assert list(one.feature_names) == list("abcde")
    assert one.base_values + one.values.sum() == pytest.approx(model.predict_proba(FRAME)[0, 1], abs=1e-6)


def test_a_background_is_matched_by_column_name():
    model = LogisticRegression().fit(FRAME, Y)
    plain, turned = (shap_values(model, FRAME[:3], background=b, random_state=0) for b in (FRAME, FRAME.iloc[:, ::-1]))
    np.testing.assert_array_equal(plain.values, turned.values)


@pytest.mark.parametrize(
    "model", [RandomForestClassifier(2), LogisticRegression(), xgboost.XGBClassifier(n_estimators=2, n_jobs=1)]
)
def test_rows_that_the_model_would_refuse_are_refused_without_quoting_a_cell(model):
    with pytest.raises(InputError, match="not fitted"):
        shap_values(model, FRAME)
    model.fit(FRAME, Y)
    for rows in (FRAME.iloc[:, :4], X[:, :4], FRAME.iloc[:, ::-1], FRAME.assign(a="secret")):
        for measure in (shap_values, lambda model, rows: permutation_importance(model, rows, Y)):
            with pytest.raises(InputError, match="cannot predict") as refusal:
                measure(model, rows)
            assert "secret" not in str(refusal.value)


def test_a_model_without_probabilities_is_refused():
    with pytest.raises(InputError, match="gives no probabilities"):
        shap_values(LinearSVC().fit(X, Y), X)


@pytest.mark.parametrize("model", [RandomForestClassifier(5, random_state=0), LogisticRegression()])
@pytest.mark.parametrize("measure", ["shap", "permutation"])
def test_ten_times_the_rows_takes_at_most_ten_times_the_memory(model, measure):
    def peak(n_rows):
        rows, labels = synthetic(n_rows)
        tracemalloc.start()
        if measure == "shap":
            shap_values(model, rows, background=X[:10], n_permutations=1, n_jobs=1)
        else:
            permutation_importance(model, rows, labels, n_jobs=1)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    model.fit(X, Y)
    shap_values(model, X[:2]), permutation_importance(model, X, Y)
    assert peak(5000) < 10.5 * peak(500)


@pytest.mark.slow
def test_importing_the_measures_loads_neither_shap_nor_a_booster():
    code = (
        "import sys, dvfi; dvfi.shap_values, dvfi.permutation_importance;"
        "print(*{'shap', 'xgboost', 'lightgbm'} & set(sys.modules))"
    )
    assert not subprocess.check_output([sys.executable, "-c", code]).strip()
