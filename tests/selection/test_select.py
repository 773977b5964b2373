"""What the default rule promises."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from dvfi.selection.rule import load_rule
from dvfi.selection.select import select_columns
from tests.valuation.tables import flipped, labelled, noise, visits


def select(frame, y=None, **options):
    table = labelled(frame, **options) if y is None else labelled(frame.assign(y=y), target="y", **options)
    return select_columns(table, load_rule("default")).set_index("name")


def kept(frame, y=None):
    columns = select(frame, y)
    return set(columns.index[columns["keep"]])


def test_every_column_gets_a_verdict_and_a_reason_in_the_tables_order():
    frame = visits(6000).drop(columns="weight_again")
    columns = select(frame, target="outcome")
    assert columns.index.tolist() == frame.columns.drop("outcome").tolist()
    assert columns.index[columns["keep"]].tolist() == ["weight", "ward"]
    assert columns["reason"][["visit_id", "weight", "weight_in_grams", "pulse", "site"]].tolist() == [
        "an identifier",
        "tells about the target",
        'a duplicate of "weight"',
        "no sign of a link to the target",
        "the same value in every row",
    ]


def test_precise_measurements_are_kept_with_a_target_or_without():
    X = noise(3000, 6)
    assert kept(X) == set(X)
    assert kept(X, X["noise_0"] + X["noise_1"] > 0) == {"noise_0", "noise_1"}


@pytest.mark.parametrize(("rows", "classes"), [(2000, 2), (60_000, 2), (6000, 30)])
def test_a_rare_flag_that_marks_a_rare_class_is_kept(rows, classes):
    X = noise(rows, 4).assign(flag=np.where(np.arange(rows) < 8, "Y", None))
    y = pd.qcut(X["noise_0"], classes, labels=False).mask(X["flag"] == "Y", classes)
    assert kept(X, y) == {"noise_0", "flag"}


@pytest.mark.parametrize("columns", [8, 300])
def test_an_exclusive_or_pair_is_kept_among_noise_and_a_stronger_feature(columns):
    X = noise(3000, columns)
    y = flipped((X["noise_3"] > 0) ^ (X["noise_7"] > 0), 0.1) | (X["noise_0"] > 1)
    verdicts = select(X, y)
    assert set(verdicts.index[verdicts["keep"]]) == {"noise_0", "noise_3", "noise_7"}
    assert verdicts.loc["noise_3", "reason"] == 'tells about the target together with "noise_7"'


def test_near_copies_are_both_kept_when_their_difference_is_what_matters():
    X = noise(5000, 4)
    y = X["noise_1"] > 0
    X["noise_1"] = X["noise_0"] + 0.1 * X["noise_1"]
    assert kept(X, y) == {"noise_0", "noise_1"}


def test_most_of_many_weak_features_are_kept_when_they_are_all_there_is():
    X = noise(20_000, 80)
    assert len(kept(X, flipped(X.sum(axis=1) > 0, 0.1))) >= 60


def test_tests_that_few_patients_have_are_kept_when_each_matters():
    X = noise(8000, 3)
    X.iloc[800:, :2] = np.nan
    assert kept(X, X["noise_0"].fillna(-1) + X["noise_1"].fillna(-1) > 0) == {"noise_0", "noise_1"}


@pytest.mark.parametrize("with_target", [True, False])
def test_one_of_each_set_of_copies_is_kept(with_target):
    a, b, error = noise(4000, 3).to_numpy().T
    X = pd.DataFrame({"a1": a, "a2": a, "a3": 2 * a + 1, "b1": b, "b2": b + 0.01 * error})
    assert sorted(name[0] for name in kept(X, flipped(a + b > 0, 0.1) if with_target else None)) == ["a", "b"]


def test_identifiers_are_dropped_and_the_one_that_predicts_the_target_is_called_a_leak():
    X = noise(1000, 1).assign(row_id=range(1000), ticket_id=np.random.default_rng(0).permutation(1000))
    columns = select(X, X["row_id"] < 400).drop("noise_0")
    assert columns[["keep", "leak"]].to_numpy().tolist() == [[False, True], [False, False]]
    assert columns["reason"].str.contains("leak").tolist() == [True, False]


def test_a_column_that_gives_the_target_away_is_pointed_out():
    X = noise(1000, 2)
    y = X["noise_0"] > 0.3
    assert "gives the target away" in select(X.assign(billed=y), y).loc["billed", "reason"]


@pytest.mark.parametrize("with_target", [True, False])
@pytest.mark.parametrize("columns", [{"a": 1, "b": None}, {"row_id": range(200)}, {"rare": np.arange(200) < 1}])
def test_one_column_is_always_left(columns, with_target):
    assert len(kept(pd.DataFrame(columns, index=range(200)), np.arange(200) % 2 if with_target else None)) == 1


def test_a_column_is_kept_when_asked_for():
    row = select(visits(), target="outcome", keep=["visit_id"]).loc["visit_id"]
    assert row[["keep", "reason"]].tolist() == [True, "kept as asked"]


def test_a_kept_date_names_its_useful_parts():
    frame = noise(5 * 731, 1).assign(seen=pd.date_range("2020-01-01", "2021-12-31").repeat(5))
    reason = select(frame, flipped(frame["seen"].dt.year == 2021, 0.1)).loc["seen", "reason"]
    assert reason.startswith("tells about the target; useful parts: year")
    assert "hour" not in reason


def test_without_a_target_many_rare_flags_are_not_all_taken_for_constants():
    X = pd.DataFrame(np.random.default_rng(0).random((2000, 100)) < 0.01).add_prefix("word_")
    assert len(kept(X)) > 80


@pytest.mark.slow
def test_selecting_loads_no_heavy_library():
    code = "import sys, dvfi.selection.select; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"scipy", "sklearn", "numba", "xgboost", "mlflow", "matplotlib"} & set(loaded)


def test_measurements_in_a_tiny_table_are_not_taken_for_duplicates():
    y = np.repeat([0, 1], 15)
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 50))).add_prefix("gene")
    frame = frame.assign(gene7=frame["gene7"] + 4 * y, twice=2 * frame["gene0"])
    columns = select(frame, y)
    assert columns["keep"]["gene7"]
    assert columns.index[columns["reason"].str.contains("duplicate")].tolist() == ["twice"]
