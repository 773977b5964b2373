import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

from dvfi.analysis.findings import MEASURES
from dvfi.analysis.relation import correlations, disagreements, shares
from tests.report.findings import features


def test_a_share_is_the_positive_part_over_its_sum():
    table = shares(features(list("abcd"), permutation=[0.3, -0.2, 0.1, np.nan]))
    assert table["permutation"].to_dict() == pytest.approx({"a": 0.75, "b": 0, "c": 0.25, "d": np.nan}, nan_ok=True)


def test_shares_of_gain_and_cover_are_of_their_totals():
    table = shares(features(2, gain=[9, 1], total_gain=[9, 27], cover=[1, 1], total_cover=[1, 4]))
    assert table[["gain", "cover"]].to_dict("list") == {"gain": [0.25, 0.75], "cover": [0.2, 0.8]}


def test_no_importance_gives_no_shares_rather_than_equal_ones():
    assert shares(features(3, permutation=[0, -0.1, 0]))["permutation"].isna().all()


@given(st.integers(6, 40), st.integers(0, 1000))
def test_correlations_are_scipys_despite_ties_infinity_and_identifiers(n, seed):
    table = features(n, seed=seed)
    table["cov"] = np.r_[1, np.inf, np.inf, -4, table["cov"][4:].round()]
    table.loc[0, list(MEASURES)] = np.nan
    found, seen = correlations(table), table[1:]
    for row in ("variability", "cov", "frequency"):
        assert found.loc[row].tolist() == pytest.approx([spearmanr(seen[row], seen[m]).statistic for m in MEASURES])


def test_a_constant_metric_or_two_features_give_no_correlation():
    assert correlations(features(9, missing_share=0)).loc["missing_share"].isna().all()
    assert correlations(features(2)).isna().all(axis=None)


def test_a_flag_and_a_many_valued_column_are_where_gain_and_frequency_disagree():
    table = features(
        ["sex", "b", "c", "d", "age", "unused"],
        gain=[50, 4, 3, 2, 1, 0],
        frequency=[1, 40, 30, 20, 50, 0],
        distinct=[2, 9, 9, 9, 80, 9],
    )
    found = disagreements(table)
    assert found[["gain_rank", "frequency_rank"]].T.to_dict("list") == {"sex": [1, 5], "age": [5, 1]}
    assert "2 values" in found["reason"]["sex"]
    assert "80 values" in found["reason"]["age"]


@pytest.mark.parametrize(
    ("columns", "reason"),
    [
        ({"top_share": 0.99}, "few rows"),
        ({"redundancy": 0.95, "redundant_with": "f2"}, 'much like "f2"'),
        ({}, "A few splits"),
    ],
)
def test_the_reason_for_few_good_splits_follows_the_valuation(columns, reason):
    table = features(3, gain=[3, 2, 1], frequency=[1, 3, 2], **columns)
    assert reason in disagreements(table)["reason"]["f0"]


@pytest.mark.parametrize(("splits", "doubted"), [(2, True), (20, False)])
def test_a_high_gain_from_very_few_splits_is_doubted(splits, doubted):
    found = disagreements(features(3, gain=[3, 2, 1], frequency=[splits, 90, 80]))
    assert ("may be chance" in found["reason"]["f0"]) is doubted


@pytest.mark.parametrize("frequency", [[4, 3, 2, 1], [0, 0, 0, 0]])
def test_the_same_order_or_no_splits_is_no_disagreement(frequency):
    assert disagreements(features(4, gain=[8, 6, 4, 2], frequency=frequency)).empty
