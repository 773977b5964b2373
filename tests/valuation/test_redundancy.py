import numpy as np
import pandas as pd
import pytest
from scipy import stats

from dvfi import valuate
from tests.valuation.tables import noise


def test_of_two_related_measurements_one_is_redundant_by_their_squared_rank_correlation():
    X = noise(2000, 2)
    X["noise_1"] = np.exp(X["noise_0"] + 0.5 * X["noise_1"])
    first, second = (row for _, row in valuate(X).sort_values("redundancy").iterrows())
    assert first["redundancy"] == 0
    assert second["redundant_with"] == first.name
    assert second["redundancy"] == pytest.approx(stats.spearmanr(X).statistic ** 2, abs=0.002)


def test_a_category_is_redundant_with_a_finer_one():
    town = np.random.default_rng(0).integers(12, size=1000)
    X = pd.DataFrame({"a_town": town, "region": town % 3}).map("place {}".format)
    assert valuate(X).loc["region", ["redundancy", "redundant_with"]].tolist() == [pytest.approx(1), "a_town"]


def test_one_of_a_total_and_its_parts_is_redundant():
    X = pd.DataFrame(np.random.default_rng(0).random((2000, 3))).add_prefix("part_")
    assert (valuate(X.assign(total=X.sum(axis=1)))["redundancy"] > 0.8).sum() == 1


def test_being_blank_in_the_same_rows_does_not_make_measurements_redundant():
    X = noise(3000, 3)
    X.iloc[300:] = np.nan
    assert valuate(X)["redundancy"].max() < 0.75


def test_duplicates_are_found_in_other_units_reversed_or_relabelled():
    X = noise(300, 2).set_axis(["a", "other"], axis=1).assign(ward=["x", "y", "z"] * 100)
    X = X.assign(scaled=X["a"] * 9 / 5 + 32, reverse=-X["a"], wing=X["ward"].map({"x": "3rd", "y": "1st", "z": "2nd"}))
    assert valuate(X)["duplicate_of"].dropna().to_dict() == {"scaled": "a", "reverse": "a", "wing": "ward"}


def test_columns_that_differ_in_two_late_rows_are_not_duplicates():
    a = np.arange(500) * 0.37
    assert valuate(pd.DataFrame({"a": a, "b": [*a[:-2], a[-1], a[-2]]}))["duplicate_of"].isna().all()
