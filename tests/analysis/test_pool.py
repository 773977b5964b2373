import pandas as pd
import pytest

from benchmarks.planted import GUESSING, MODELS, Planted
from dvfi.analysis import Evidence
from dvfi.analysis.pool import pool_runs
from dvfi.errors import InputError
from tests.analysis.evidence import evidence, run, table


def test_a_chain_of_names_fingerprints_and_schemas_is_one_dataset():
    runs = [
        run(Planted(0), dataset="d", fingerprint="1", schema="x"),
        run(Planted(1), dataset="d", fingerprint="2", schema="y"),
        run(Planted(2), dataset="c", fingerprint="2", schema="z"),
        run(Planted(3), dataset="b", fingerprint="3", schema="z"),
        run(Planted(4), dataset="e", fingerprint="4", schema="w"),
    ]
    assert pool_runs(evidence(runs)).runs["dataset"].value_counts().to_dict() == {"b": 4, "e": 1}


def test_a_missing_identity_links_nothing():
    runs = [run(Planted(number), fingerprint=None, schema=None) for number in range(3)]
    assert len(pool_runs(evidence(runs)).datasets) == 3


def test_synthetic_runs_and_guessers_are_left_out_and_counted():
    runs = [run(Planted(0)), run(Planted(1), synthetic=True), run(Planted(2), **GUESSING), run(Planted(3), **GUESSING)]
    pool = pool_runs(evidence(runs, {"failed": 4}))
    assert pool.left_out == {"failed": 4, "no better than guessing": 2, "synthetic": 1}
    assert list(pool.datasets) == ["synthetic_000"]
    assert set(pool.features["run"]) == set(pool.ladders["run"]) == {0}


def test_a_reference_model_weighs_as_much_as_one_model():
    pool = pool_runs(evidence([run(Planted(0), model) for model in MODELS]))
    weights = pd.Series(pool.weights("gain")).groupby(pool.runs["gain_source"]).sum()
    assert weights.to_dict() == {"reference_xgb": 1, "xgb": 1}


def test_a_model_with_many_seeds_weighs_as_much_as_one_with_one():
    runs = [run(Planted(0), features=table([place, 1.0], "lr")) for place in range(4)]
    pool = pool_runs(evidence([*runs, run(Planted(0), features=table([9.0, 1.0], "nb"))]))
    is_lr = pool.runs["shap_source"] == "lr"
    assert pool.by_dataset(is_lr, pool.weights("shap")).tolist() == [0.5]


def test_an_empty_store_gets_one_line():
    with pytest.raises(InputError, match=r"^There are no runs\. .*dvfi run`\.$"):
        pool_runs(Evidence(pd.DataFrame(), pd.DataFrame(), pd.DataFrame()))


def test_with_no_usable_run_the_line_says_why():
    with pytest.raises(InputError, match=r"left out: 2 failed, 1 synthetic\)"):
        pool_runs(evidence([run(Planted(0), synthetic=True)], {"failed": 2}))
