"""Commands, workers and servers that die midway."""

import json
import signal
import time
from contextlib import ExitStack

import numpy as np
import psutil
import pytest
from mlflow import MlflowClient

from tests import troubles
from tests.commands import BIN, all_runs, dvfi, dvfi_json, eventually, family, model_runs, sqlite, started, tables
from tests.runs import SMALL, visits

pytestmark = pytest.mark.slow

RUN = ["run", "visits.csv", "--target", "outcome", *SMALL, "scaler=none"]


def gone(processes):
    return not any(process.is_running() and process.status() != psutil.STATUS_ZOMBIE for process in processes)


def test_a_job_that_dies_or_hangs_fails_alone(folder):
    dvfi(folder, *RUN, "model=nb", "seed=1")  # so that compiling does not count against the time limit
    models = "model=killed,hungry,hanging,nb"
    dvfi(folder, *RUN, "--config-dir", troubles.config_dir(folder), models, "timeout=40", expect=1)
    failed = {run.data.tags["dvfi.model"]: run.data.tags for run in model_runs(sqlite(folder), "FAILED")}
    kinds = {model: tags["dvfi.error.kind"].split()[0] for model, tags in failed.items()}
    assert kinds == {"killed": "Worker", "hungry": "MemoryError", "hanging": "Timeout"}
    assert {tags["dvfi.error.stage"] for tags in failed.values()} == {"tuning"}
    assert len(model_runs(sqlite(folder))) == 2


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_workers_and_leaves_no_run_open(folder, stop):
    log, words = folder / "log", [*RUN, "--config-dir", troubles.config_dir(folder), "model=hanging,nb", "n_jobs=2"]
    with started(folder, BIN / "dvfi", *words, log=log) as process:
        eventually(lambda: "[1/2]" in log.read_text())
        members = family(process)
        process.send_signal(stop)
        assert process.wait(30) == 130
        eventually(lambda: gone(members), 30)
    assert sorted(run.info.status for run in all_runs(sqlite(folder))) == ["FINISHED", "KILLED"]
    assert "Traceback" not in log.read_text()


def test_a_sweep_killed_ten_times_ends_as_an_undisturbed_one(tmp_path):
    lines = ["name,target"]
    for number in range(10):
        visits(200, number).add_suffix(str(number)).to_csv(tmp_path / f"table{number}.csv", index=False)
        lines.append(f"table{number},outcome{number}")
    (tmp_path / "catalog.csv").write_text("\n".join(lines))
    sweep = ["run", "--catalog", tmp_path / "catalog.csv", "model=nb,lr", *SMALL, "scaler=standard"]
    calm, troubled, log = tmp_path / "calm", tmp_path / "troubled", tmp_path / "log"
    calm.mkdir()
    troubled.mkdir()
    dvfi(calm, *sweep)

    moments = [
        lambda: (troubled / "mlflow.db.partial").exists(),  # while the store's tables are made
        lambda: any(troubled.glob("mlruns/*/*/artifacts/plan.json")),
        *[lambda: any(troubled.glob(".dvfi/**/*.zip"))] * 4,  # while a result is stored
        *[lambda: "[1/" in log.read_text()] * 4,
    ]
    for moment, delay in zip(moments, np.random.default_rng(0).uniform(0, 0.15, 10), strict=True):
        with started(troubled, BIN / "dvfi", *sweep, log=log) as process:
            eventually(lambda moment=moment: "table9" in log.read_text() and moment())
            time.sleep(delay)
            members = family(process)
            process.kill()
            assert process.wait() == -signal.SIGKILL
            eventually(lambda members=members: gone(members), 60)
    dvfi(troubled, *sweep)

    assert len(model_runs(sqlite(troubled))) == 20
    assert "RUNNING" not in {run.info.status for run in all_runs(sqlite(troubled))}
    assert tables(model_runs(sqlite(troubled))) == tables(model_runs(sqlite(calm)))
    assert dvfi_json(troubled, "thresholds") == dvfi_json(calm, "thresholds")


def test_four_commands_share_a_new_store(folder):
    with ExitStack() as stack:
        commands = [stack.enter_context(started(folder, BIN / "dvfi", *RUN, "model=nb", f"seed={n}")) for n in range(4)]
        assert [process.wait() for process in commands] == [0] * 4
    assert len(model_runs(sqlite(folder))) == 4


def test_a_server_that_restarts_midway_gets_each_result_once(folder, mlflow_server):
    log = folder / "log"
    with ExitStack() as stack:
        with mlflow_server() as uri:
            variables = {
                "MLFLOW_TRACKING_URI": uri.replace("//", "//ann:hunter2@"),
                "MLFLOW_EXPERIMENT_NAME": "restart",
            }
            words = [*RUN, "model=nb", "seed=range(8)", "store_patience=180", "--json"]
            process = stack.enter_context(started(folder, BIN / "dvfi", *words, log=log, **variables))
            eventually(lambda: "[2/8]" in log.read_text())
        eventually(lambda: "[5/8]" in log.read_text())
        with mlflow_server():
            assert process.wait() == 0, log.read_text()
            client = MlflowClient(uri)
            runs = client.search_runs([client.get_experiment_by_name("restart").experiment_id])
            reported = json.loads(log.read_text().splitlines()[-1])["runs"]
            assert [run.info.status for run in runs] == ["FINISHED"] * 9
            assert {run["run_id"] for run in reported} == {run.info.run_id for run in runs if run.data.metrics}
            for run in runs:
                assert run.info.artifact_uri.startswith("mlflow-artifacts:")
                assert "report.html" in [file.path for file in client.list_artifacts(run.info.run_id)]
            assert "hunter2" not in log.read_text() + repr(runs)


def test_results_outlive_a_server_that_stays_down(folder, mlflow_server):
    log, words = folder / "log", [*RUN, "model=nb", "seed=range(6)", "store_patience=1"]
    with ExitStack() as stack:
        with mlflow_server() as uri:
            variables = {"MLFLOW_TRACKING_URI": uri, "MLFLOW_EXPERIMENT_NAME": "outage"}
            process = stack.enter_context(started(folder, BIN / "dvfi", *words, log=log, **variables))
            eventually(lambda: "[1/6]" in log.read_text())
        assert process.wait() == 2
    assert "finished runs wait" in log.read_text()
    assert "Cannot open" in dvfi(folder, *words, expect=2, **variables).stderr
    with mlflow_server():
        assert "Skipping 6 runs" in dvfi(folder, *words, **variables).stderr
        assert dvfi(folder, "ui", **variables).stdout.startswith(f"{uri}/#/experiments/")
        assert dvfi_json(folder, "thresholds", "--experiment", "outage", **variables)["format"] == 1
