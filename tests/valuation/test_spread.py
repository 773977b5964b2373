import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from dvfi import valuate
from dvfi.data.encode import Encoder
from dvfi.valuation.valuate import value_features
from tests.valuation.tables import labelled


def metrics(values, kind=None):
    return valuate(pd.DataFrame({"x": values}), kinds=kind and {"x": kind}).loc["x"]


@pytest.mark.parametrize(("rows", "expected"), [(100, 0.2), (1000, 0.02)])
def test_variability_of_twenty_values_is_as_in_the_paper(rows, expected):
    assert metrics(np.arange(rows) % 20)["variability"] == expected


@pytest.mark.parametrize(("mean", "expected"), [(1, 1), (0.001, 1000), (0, math.inf), (-0.5, -2)])
def test_cov_of_a_unit_deviation_is_as_in_the_paper(mean, expected):
    assert metrics([mean - 1, mean, mean + 1], "number")["cov"] == pytest.approx(expected)


def test_missing_is_a_value_for_variability_but_not_for_a_numbers_cov():
    row = metrics([2, 4, 6, None, None])
    assert row[["variability", "cov", "missing_share", "top_share"]].tolist() == [4 / 5, 2 / 4, 2 / 5, 2 / 5]


def test_a_flag_of_y_or_blank_set_once_has_the_root_of_the_rows_as_its_cov():
    row = metrics(["Y"] + [None] * 399)
    assert row["kind"] == "flag"
    assert row[["variability", "cov", "top_share"]].tolist() == pytest.approx([2 / 400, 20, 399 / 400])


def test_a_categorys_cov_is_of_its_sorted_codes_with_zero_for_missing():
    # The codes 2, 1, 3, 0, 2 have a mean of 1.6 and squared deviations that sum to 5.2.
    assert metrics(["b", "a", "c", None, "b"])["cov"] == pytest.approx(math.sqrt(5.2 / 4) / 1.6)


def test_cov_can_divide_by_the_rows():
    table = labelled(pd.DataFrame({"x": [2, 4, 4, 4, 5, 5, 7, 9]})).table
    assert value_features(Encoder.learn(table).features(table), ddof=0).loc["x", "cov"] == pytest.approx(2 / 5)


def test_a_constant_has_no_spread():
    assert metrics([7] * 10)[["cov", "entropy", "top_share", "novelty"]].tolist() == [0, 0, 1, 0]


def test_cov_survives_values_whose_squares_overflow():
    assert metrics([1e300, 2e300, 3e300], "number")["cov"] == pytest.approx(0.5)


@given(st.lists(st.integers(1, 30), min_size=3, max_size=60).filter(lambda values: len(set(values)) > 1))
def test_cov_and_entropy_agree_with_scipy(values):
    row, counts = metrics(values, "number"), np.unique_counts(values).counts
    assert row["cov"] == pytest.approx(stats.variation(values, ddof=1))
    assert row["entropy"] == pytest.approx(stats.entropy(counts, base=len(counts)))


def test_row_numbers_look_like_an_identifier_and_precise_measurements_do_not():
    assert metrics(np.arange(500), "number")["identifier_likeness"] == 1
    assert metrics(np.random.default_rng(0).normal(size=500))["identifier_likeness"] < 0.05
