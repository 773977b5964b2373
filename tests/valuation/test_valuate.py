import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dvfi import valuate
from dvfi.data.options import DatasetSpec
from dvfi.data.sources import load
from dvfi.valuation import ranks, redundancy, relevance, sample, stake
from dvfi.valuation.metrics import METRICS
from dvfi.valuation.valuate import value_table
from tests.valuation.tables import labelled, visits

NEED_TARGET = [name for name, metric in METRICS.items() if metric.needs_target]


@pytest.mark.parametrize("group", [None, "patient"])
@pytest.mark.parametrize("budget", [ranks.MAX_ROWS, 100])
@settings(max_examples=3)
@given(seed=st.integers(0, 1000))
def test_row_and_column_order_change_nothing_even_where_rows_are_sampled(group, budget, seed):
    frame = visits(seed=seed)
    shuffled = frame.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
    with pytest.MonkeyPatch.context() as patch:
        for module in (redundancy, relevance, stake):
            patch.setattr(module, "MAX_ROWS", budget)
        patch.setattr(sample, "CLASS_FLOOR", budget // 10)
        first, second = (value_table(labelled(f, target="outcome", group=group)) for f in (frame, shuffled))
    pd.testing.assert_frame_equal(first, second.loc[first.index], check_exact=True)


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("visits.csv", lambda frame, path: frame.to_csv(path, index=False)),
        ("visits.csv.gz", lambda frame, path: frame.to_csv(path, index=False, sep=";", decimal=",")),
        ("visits.parquet", lambda frame, path: frame.to_parquet(path)),
        ("visits.xlsx", lambda frame, path: frame.to_excel(path, index=False)),
    ],
)
def test_the_file_format_changes_nothing(tmp_path, name, write):
    frame = visits(200)
    write(frame, tmp_path / name)
    from_file = value_table(load(DatasetSpec(path=str(tmp_path / name), target="outcome")))
    pd.testing.assert_frame_equal(from_file, valuate(frame.drop(columns="outcome"), frame["outcome"]))


def test_only_the_metrics_that_need_a_target_are_empty_without_one():
    X = visits()
    y = X.pop("outcome")
    assert valuate(X, y)[list(METRICS)].notna().all(axis=None)
    assert valuate(X)[NEED_TARGET].isna().all(axis=None)
    assert valuate(X)[list(METRICS)].drop(columns=NEED_TARGET).notna().all(axis=None)


def test_a_date_is_valued_as_ten_features():
    assert valuate(visits())["column"].value_counts().loc[["seen", "weight"]].tolist() == [10, 1]


def test_single_column_metrics_use_every_row():
    rows = 3 * relevance.MAX_ROWS
    X = pd.DataFrame({"flag": np.where(np.arange(rows) == 12_345, "Y", None), "x": np.arange(rows) % 7})
    row = valuate(X, np.arange(rows) % 2).loc["flag"]
    assert row[["variability", "cov"]].tolist() == pytest.approx([2 / rows, rows**0.5])


@pytest.mark.filterwarnings("error")
@given(st.lists(st.tuples(*[st.sampled_from([None, 0, 1, 2.5])] * 3), min_size=2, max_size=12))
def test_any_tiny_table_gets_finite_stakes(rows):
    valuation = valuate(pd.DataFrame(rows, dtype=float), np.arange(len(rows)) % 2)
    assert np.isfinite(valuation[[*NEED_TARGET, "novelty", "redundancy"]]).all(axis=None)
