from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.dummy import DummyClassifier
from sklearn.metrics import log_loss, precision_recall_fscore_support

from dvfi.training.scores import majority_guess, score, skill


@given(st.integers(0, 1000), st.integers(2, 6), st.integers(1, 60))
def test_scores_equal_scikit_learns(seed, n_classes, n_rows):
    rng = np.random.default_rng(seed)
    y, probabilities = rng.integers(n_classes, size=n_rows), rng.dirichlet(np.ones(n_classes), n_rows)
    scores = score(y, probabilities)
    for average in ("micro", "macro", "weighted"):
        expected = precision_recall_fscore_support(y, probabilities.argmax(axis=1), average=average, zero_division=0)
        assert [scores[f"{name}_{average}"] for name in ("precision", "recall", "f1")] == pytest.approx(expected[:3])
    assert scores["log_loss"] == pytest.approx(log_loss(y, probabilities, labels=range(n_classes)))


def test_a_certain_mistake_has_a_finite_log_loss():
    assert score(np.array([1]), np.array([[1.0, 0.0]]))["log_loss"] == pytest.approx(15 * np.log(10))


def test_the_majority_guess_is_scikit_learns_prior():
    y = np.array([0, 1, 1, 1, 2])
    expected = DummyClassifier().fit(y[:, None], y).predict_proba(np.zeros((2, 1)))
    assert majority_guess(y, 2, 3) == pytest.approx(expected)


def test_skill_is_the_z_score_over_all_shuffles():
    y, probabilities = np.array([0, 0, 0, 1, 1, 2]), np.random.default_rng(0).dirichlet(np.ones(3), 6)
    totals = [probabilities[np.arange(6), shuffle].sum() for shuffle in permutations(y)]
    assert skill(y, probabilities) == pytest.approx((totals[0] - np.mean(totals)) / np.std(totals))
    assert skill(y, majority_guess(y, 6, 3)) == 0


def test_copies_of_a_row_add_no_skill_when_they_share_a_block():
    rng = np.random.default_rng(0)
    y, probabilities = rng.integers(2, size=400), rng.dirichlet([1, 1], 400)
    copies = np.repeat(np.arange(400), 9)
    assert skill(y[copies], probabilities[copies]) == pytest.approx(3 * skill(y, probabilities), rel=0.01)
    assert skill(y[copies], probabilities[copies], copies) == pytest.approx(skill(y, probabilities), rel=0.01)
