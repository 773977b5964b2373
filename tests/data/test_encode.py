import pickle
import subprocess
import sys
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dvfi.data.encode import Encoder
from tests.data.columns import column, table


def encoded(train, test=None, **options):
    return Encoder.learn(table(train), **options).matrix(table(test or train))


def test_categories_count_from_one_in_sorted_order_and_missing_is_zero():
    assert encoded(column("x", "category", ["b", None, "c", "a"]))["x"].tolist() == [2, 0, 3, 1]


def test_a_level_in_no_training_row_takes_no_code():
    whole = column("x", "category", ["a", "c", "b"])
    assert encoded(whole.take(np.array([0, 1])), whole)["x"].tolist() == [1, 2, 0]


def test_new_rows_with_levels_of_their_own_get_the_learnt_codes():
    encoder = pickle.loads(pickle.dumps(Encoder.learn(table(column("x", "category", ["b", "d"])))))
    assert encoder.matrix(table(column("x", "category", ["d", "a", None, "z"])))["x"].tolist() == [2, 0, 0, 0]


@pytest.mark.parametrize("n", [126, 127, 128, 32767])
def test_codes_do_not_overflow_their_narrow_type(n):
    words = column("word", "category", [f"{i:05}" for i in range(n)] + [None])
    numbers = column("number", "number", [*range(n), None])
    word, number = Encoder.learn(table(words, numbers)).features(table(words, numbers))
    assert word.values().tolist() == [*range(1, n + 1), 0]
    np.testing.assert_array_equal(number.values(), [*range(n), np.nan])
    assert number.counts()[number.missing] == word.counts()[word.missing] == 1


@given(st.lists(st.datetimes(datetime(1700, 1, 1), datetime(2200, 1, 1)), min_size=1))
def test_date_parts_match_pandas(dates):
    dates = [*dates, datetime(2021, 1, 3, 23, 59), datetime(2024, 12, 30), datetime(1969, 12, 31, 0, 1)]
    at = pd.Series(dates).dt
    expected = [at.year, at.quarter, at.month, at.isocalendar().week, at.day, at.hour, at.minute, at.day_of_week]
    expected += [at.day_of_week >= 5, np.zeros(len(dates))]
    np.testing.assert_array_equal(encoded(column("at", "date", dates)), np.array(expected, dtype=float).T)


def test_a_missing_date_is_minus_one_and_the_year_before_the_first_in_training():
    train, test = column("at", "date", ["2020-05-01", "2019-01-01"]), column("at", "date", [None, "2001-01-01"])
    assert encoded(train, test).iloc[0].tolist() == [2018] + [-1] * 9


def test_a_column_that_is_empty_in_training_encodes_new_values():
    assert encoded(column("at", "date", [None]), column("at", "date", ["2020-01-01"]))["at.year"].tolist() == [2020]
    assert encoded(column("at", "date", [None])).iloc[0].tolist() == [-1] * 10
    assert encoded(column("x", "category", [None]), column("x", "category", ["a"]))["x"].tolist() == [0]


def test_holidays_are_those_of_the_country():
    days = column("at", "date", ["2021-03-17T10:00", "2021-07-04", "2021-03-18"])
    assert encoded(days, holiday_country="IE")["at.is_holiday"].tolist() == [1, 0, 0]
    assert encoded(days, holiday_country="us")["at.is_holiday"].tolist() == [0, 1, 0]


def test_a_date_part_never_takes_the_name_of_a_column():
    both = table(column("at", "date", ["2020-01-01"]), column("at.year", "number", [7]))
    matrix = Encoder.learn(both).matrix(both)
    assert matrix.columns.is_unique
    assert (matrix["at.year"][0], matrix["at.year_"][0]) == (7, 2020)


def test_an_unexpanded_date_is_one_number():
    matrix = encoded(column("at", "date", ["1970-01-03T12:00", None]), expand_dates=False)
    pd.testing.assert_frame_equal(matrix, pd.DataFrame({"at": [2.5, np.nan]}))


def test_any_subset_of_the_columns_comes_in_the_order_learnt():
    a, b, c = (column(name, "number", [1]) for name in "abc")
    assert list(Encoder.learn(table(a, b, c)).matrix(table(c, a))) == ["a", "c"]


def test_models_get_huge_numbers_bounded_and_in_order_while_valuation_gets_them_true():
    values = [-np.inf, -1e300, -1e14, 0.5, 1e14, 1e15, 1e40, 1.7e308, np.inf]
    huge = table(column("x", "number", values))
    encoder = Encoder.learn(huge)
    bounded = encoder.matrix(huge)["x"].to_numpy()
    assert np.abs(bounded).max() == 3e14
    assert (np.diff(bounded.astype(np.float32)) > 0).all()
    assert bounded[2:5].tolist() == values[2:5]
    assert encoder.features(huge)[0].values().tolist() == values


def test_infinity_lies_one_training_range_beyond_the_others():
    encoder = Encoder.learn(table(column("x", "number", [10.0, 30.0, np.inf])))
    assert encoder.matrix(table(column("x", "number", [-np.inf, 20.0, np.inf])))["x"].tolist() == [-10, 20, 50]


def test_importing_the_encoder_loads_nothing_heavy():
    code = "import sys, dvfi.data.encode; print({'pandas', 'sklearn', 'holidays', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
