from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from mlflow import MlflowClient

from benchmarks.planted import Planted
from dvfi.errors import InputError
from dvfi.job.result import Result
from dvfi.tracking.evidence import load_evidence
from dvfi.tracking.store import PAGE, Store
from dvfi.tracking.write import log_result
from tests.tracking.planted import log

WHOLE = Planted(0, n_features=4).result()


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    uri = f"sqlite:///{tmp_path_factory.mktemp('store')}/mlflow.db"
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("artifacts"))
        yield Store(uri, MlflowClient(uri))


def with_files(**files):
    named = {name.replace("_", "."): content for name, content in files.items()}
    return replace(WHOLE, files={name: content for name, content in (WHOLE.files | named).items() if content})


def test_a_run_comes_back_with_its_exact_values(shared):
    features = Planted(0, n_features=4).features().assign(cov=[np.inf, -1 / 3, np.nan, 1e-300], feature="001")
    run_id = log(shared, with_files(features_parquet=features.to_parquet()), "exact")
    found = load_evidence(["exact"], shared)
    pd.testing.assert_frame_equal(found.features, features.assign(run_id=run_id))
    pd.testing.assert_frame_equal(found.ladders, Planted(0).ladder().assign(run_id=run_id), check_exact=True)
    assert found.runs[["dataset", "train_rows", "majority_f1_weighted"]].to_numpy().tolist() == [
        ["synthetic_000", 500, 0.5]
    ]


def test_each_kind_of_unusable_run_is_counted(shared):
    whole = [log(shared, result, "mixed") for result in (WHOLE, with_files(ladder_csv=None))]
    shared.client.delete_run(log(shared, WHOLE, "mixed"))
    for status in ("FAILED", "KILLED", "RUNNING"):
        log(shared, WHOLE, "mixed", status)
    for result in (
        Result("someone else's", metrics={"accuracy": 1}),
        Result("a study", tags={"dvfi.role": "study"}),
        replace(WHOLE, tags={"dvfi.dataset": "never got its format"}),
        with_files(features_parquet=None),
        with_files(features_parquet=b"damaged"),
        with_files(features_parquet=pd.DataFrame({"other": [1]}).to_parquet()),
        with_files(ladder_csv=b"other\n1\n"),
    ):
        log(shared, result, "mixed")
    found = load_evidence(["mixed"], shared)
    assert found.left_out == {"deleted": 1, "failed": 1, "unfinished": 2, "foreign": 2, "unreadable": 4}
    assert set(found.runs["run_id"]) == set(whole)
    assert set(found.ladders["run_id"]) == {whole[0]}


def test_a_users_own_run_is_read_from_our_folder_and_keys(shared):
    metrics = WHOLE.metrics | {"f1_weighted": 7.0, "dvfi.f1_weighted": 0.75}
    run = shared.client.create_run(shared.client.create_experiment("own"))
    log_result(shared.client, run, replace(WHOLE, tags=WHOLE.tags | {"dvfi.folder": "dvfi"}, metrics=metrics), "dvfi")
    shared.client.set_terminated(run.info.run_id)
    assert load_evidence(["own"], shared).runs["f1_weighted"].tolist() == [0.75]


def test_an_experiment_named_twice_is_read_once_and_a_wrong_name_is_corrected(shared):
    log(shared, WHOLE, "named")
    assert len(load_evidence(["named", "named"], shared).runs) == 1
    with pytest.raises(InputError, match='Did you mean "named"'):
        load_evidence(["namd"], shared)


def test_a_newer_format_asks_for_an_upgrade(shared):
    log(shared, replace(WHOLE, tags=WHOLE.tags | {"dvfi.format": "99"}), "newer")
    with pytest.raises(InputError, match=r"has format 99, .* Upgrade dvfi"):
        load_evidence(["newer"], shared)


@pytest.mark.slow
def test_every_run_is_read_past_the_first_page(shared):
    logged = {log(shared, WHOLE, "many") for _ in range(PAGE + 5)}
    assert sorted(load_evidence(["many"], shared).runs["run_id"]) == sorted(logged)
