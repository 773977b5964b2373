import json

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from dvfi.data.collapse import collapse
from dvfi.data.table import Kind
from tests.data.columns import cells, column

CASES = np.array([0, 1, 0, 1, 2, 3, 3, 1])


def collapsed(kind, values, **options):
    return collapse([column("x", kind, values)], CASES, **options)[0]


def test_several_categories_become_one_set_whatever_their_order():
    wards = collapsed("category", ["a", "b", "b", "a", None, "c", None, "b"])
    assert cells(wards) == ['["a", "b"]', '["a", "b"]', None, "c"]
    assert wards.levels.tolist() == ['["a", "b"]', "c"]


def test_a_flag_with_sets_is_a_category():
    assert collapsed("flag", "YNNNNNNN").kind == Kind.CATEGORY
    assert collapsed("flag", ["Y", *[None] * 7]).kind == Kind.FLAG


def test_numbers_give_their_mean_and_an_unchanging_one_stays_exact():
    assert cells(collapsed("number", [1, 0.1, 4, 0.1, None, np.inf, -np.inf, 0.1])) == [2.5, 0.1, None, None]


def test_dates_give_their_earliest_unless_the_latest_is_asked_for():
    dates = ["2020-01-05", None, "2020-01-02", "2021-01-01", None, None, None, None]
    assert cells(collapsed("date", dates))[:3] == [np.datetime64("2020-01-02"), np.datetime64("2021-01-01"), None]
    assert cells(collapsed("date", dates, latest={"x"}))[0] == np.datetime64("2020-01-05")


@given(st.lists(st.tuples(st.integers(0, 6), st.sampled_from(["a", "b", "a, b", "é", None])), min_size=1))
def test_sets_match_a_pandas_groupby(rows):
    keys, values = zip(*rows, strict=True)
    cases = np.unique(keys, return_inverse=True)[1]
    members = [sorted(set(part.dropna())) for _, part in pd.Series(values, dtype=object).groupby(cases)]
    expected = [json.dumps(each) if len(each) > 1 else next(iter(each), None) for each in members]
    assert cells(collapse([column("x", "category", values)], cases)[0]) == expected
