import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats
from sklearn.metrics import mutual_info_score
from sklearn.metrics.cluster import contingency_matrix, expected_mutual_information

from dvfi.valuation.information import cross, measure


@given(arrays(np.intp, (2, 4, 3), elements=st.integers(1, 50)))
def test_information_given_a_stratum_is_the_weighted_sum_of_scikit_learns(strata):
    expected = sum(table.sum() * mutual_info_score(None, None, contingency=table) for table in strata)
    assert measure(strata[None]).observed.sum() == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize(("rows", "bins", "classes"), [(2000, 4, 2), (300, 8, 5), (100, 40, 10)])
def test_chance_is_close_to_the_exact_mean_under_shuffling(rows, bins, classes):
    rng = np.random.default_rng(0)
    table = contingency_matrix(rng.integers(bins, size=rows), rng.integers(classes, size=rows))
    exact = rows * expected_mutual_information(table, rows)
    assert measure(table[None, None]).chance.sum() == pytest.approx(exact, rel=0.05)


@pytest.mark.parametrize("extra", [5, 30, 45])
def test_p_values_agree_with_scipys_g_test(extra):
    table = np.array([[200 + extra, 200], [150, 150 + extra], [300, 300], [100, 100]])
    expected = stats.chi2_contingency(table, lambda_="log-likelihood").pvalue
    assert measure(table[None, None]).p_values()[0] == pytest.approx(expected, rel=0.15)


def test_crossing_counts_each_feature_against_the_other():
    rng = np.random.default_rng(0)
    bins, other = rng.integers(4, size=(30, 10_000), dtype=np.uint8), rng.integers(3, size=10_000)
    np.testing.assert_array_equal(cross(bins, 4, other, 3), [contingency_matrix(row, other) for row in bins])
