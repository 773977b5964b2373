import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dvfi.data.levels import compact, first_equal_row, used_levels
from dvfi.data.table import Column, Kind, narrow
from tests.data.columns import cells, column


@pytest.mark.parametrize("n_levels", [5, 500])
def test_a_level_used_only_in_the_last_row_is_found(n_levels):
    codes = np.full(10_000, -1)
    codes[0], codes[-1] = 1, 3
    used = used_levels(Column("x", Kind.NUMBER, narrow(codes, n_levels), np.arange(float(n_levels))))
    assert np.flatnonzero(used).tolist() == [1, 3]


def test_compacting_keeps_the_cells_and_no_other_level():
    kept = compact(column("x", "category", ["c", "a", None, "b"]).take(np.array([0, 2, 3])))
    assert cells(kept) == ["c", None, "b"]
    assert kept.levels.tolist() == ["b", "c"]


@given(st.integers(0, 1000), st.sampled_from([1, 3, 120]))
def test_equal_rows_match_pandas_even_when_one_cell_tells_them_apart(seed, n_columns):
    rng = np.random.default_rng(seed)
    codes = rng.integers(-1, 127, (8, n_columns))[rng.integers(8, size=60)]
    codes[rng.integers(60, size=20), rng.integers(n_columns, size=20)] = -1
    columns = [Column(str(i), Kind.NUMBER, narrow(c, 127), np.arange(127.0)) for i, c in enumerate(codes.T)]
    expected = pd.Series(range(60)).groupby([str(row.tolist()) for row in codes]).transform("min")
    assert first_equal_row(columns, 60).tolist() == expected.tolist()
