import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler

from dvfi.importance.shapley import PREDICTIONS, attribute, shap_values
from tests.importance.oracles import interventional, synthetic

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
ADDITIVE = pytest.mark.parametrize(
    "estimator",
    [LogisticRegression(), GaussianNB(), MLPClassifier(16, learning_rate_init=0.05, max_iter=30, random_state=0)],
    ids=["lr", "nb", "mlp"],
)


@ADDITIVE
@pytest.mark.parametrize("scaler", [StandardScaler(), Normalizer()], ids=["standard", "normalizer"])
def test_estimates_converge_to_exact_enumeration_on_ten_features(estimator, scaler):
    X, y = synthetic(n_features=10)
    model, background = make_pipeline(scaler, estimator).fit(X, y), X[-5:]
    exact = np.array([interventional(model, row, background) for row in X[:2]])
    rough, fine = (
        np.abs(attribute(model, X[:2], background=background, n_permutations=n, random_state=0).values - exact).max()
        for n in (2, 8000)
    )
    assert fine < min(2e-3, rough / 5)


def test_one_order_and_its_reverse_are_exact_for_pairwise_interactions():
    class Pairwise:
        def predict_proba(self, X):
            chance = 0.5 + 0.01 * (X[:, 0] * X[:, 1] + X[:, 1] * X[:, 2] + X[:, 3])
            return np.column_stack([1 - chance, chance])

    X, _ = synthetic()
    result = attribute(Pairwise(), X[:1], background=X[1:4], n_permutations=1)
    np.testing.assert_allclose(result.values[0], interventional(Pairwise(), X[0], X[1:4]), atol=1e-12)


@ADDITIVE
def test_the_normalizer_bears_huge_values_and_rows_of_zeros(estimator):
    X, y = synthetic()
    X[::3, 0], X[1::10], X[2::10, 1:] = 999_999_999.9, 0, 0
    model = make_pipeline(Normalizer(), estimator).fit(X, y)
    fast, general = (
        attribute(way, X[:20], background=X[20:40], random_state=0) for way in (model, model.predict_proba)
    )
    assert fast.method != general.method
    np.testing.assert_allclose(fast.values, general.values, atol=1e-6)


def test_naive_bayes_bears_flags_that_a_class_never_has():
    X, y = synthetic()
    X[:, 1], X[:, 3] = (y == 0) & (X[:, 1] > 0), (y == 1) & (X[:, 3] > 0)
    model = GaussianNB(var_smoothing=1e-14).fit(X, y)
    rows, background = X[y != 1][:20], X[y == 2][20:40]
    fast, general = (
        attribute(way, rows, background=background, random_state=0) for way in (model, model.predict_proba)
    )
    np.testing.assert_allclose(fast.values, general.values, atol=1e-9)


def test_the_default_cost_of_an_unknown_model_is_bounded_and_reported():
    X, y = synthetic(1000, 30)
    model, asked = LogisticRegression().fit(X, y), []

    def predict(rows):
        asked.append(len(rows))
        return model.predict_proba(rows)

    result = attribute(predict, X, random_state=0)
    assert sum(asked) < 1.1 * PREDICTIONS
    assert 1 < result.background_rows < 100
    np.testing.assert_allclose(result.base_values + result.values.sum(axis=1), model.predict_proba(X), atol=1e-9)


@pytest.mark.parametrize("n_permutations", [None, 1])
def test_the_base_value_is_the_mean_prediction_of_the_background(n_permutations):
    X, y = synthetic()
    model = LogisticRegression().fit(X, y)
    result = attribute(model, X[:3], background=X, n_permutations=n_permutations)
    assert result.background_rows == len(X)
    np.testing.assert_allclose(result.base_values[0], model.predict_proba(X).mean(axis=0))


def test_a_few_rows_are_not_their_own_background_in_silence():
    X = np.random.default_rng(0).normal(size=(40, 3))
    model = LogisticRegression().fit(X, X[:, 0] > 0)
    with pytest.raises(ValueError, match="background="):
        shap_values(model, X[:1])
    with pytest.warns(UserWarning, match="only with each other"):
        shap_values(model, X[:3])
