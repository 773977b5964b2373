import io
import json
import re

import pandas as pd
import pytest
from mlflow import MlflowClient

from dvfi.analysis.findings import MEASURES
from dvfi.cli.main import main
from tests import troubles
from tests.commands import all_runs, artifact, dvfi, dvfi_json, model_runs, sqlite
from tests.runs import MARKER, SMALL, visits

NUMBER = "98765.4321"
RUN = ["run", "visits.csv", "--target", "outcome", *SMALL, "scaler=none"]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """One model finishes, and one fails with a message that quotes its rows."""
    folder = tmp_path_factory.mktemp("study")
    frame = visits().rename(columns={"dose": "[red]dose\x1b[2J"})
    frame.loc[::10, "noise"] = float(NUMBER)
    frame.to_csv(folder / "visits.csv", index=False)
    return folder, dvfi(folder, *RUN, "--config-dir", troubles.config_dir(folder), "model=nb,quoting", expect=1)


def test_a_failed_model_fails_alone(study):
    folder, done = study
    (finished,), (failed,) = model_runs(sqlite(folder)), model_runs(sqlite(folder), "FAILED")
    assert finished.data.tags["dvfi.format"] == "1"
    assert "dvfi.format" not in failed.data.tags
    assert (failed.data.tags["dvfi.error.stage"], failed.data.tags["dvfi.error.kind"]) == ("tuning", "ValueError")
    assert "1 of 2 runs failed" in done.stdout
    assert "Traceback" not in done.stderr


def test_a_run_holds_what_the_docs_say(study):
    (run,) = model_runs(sqlite(study[0]))
    figures = ["figures/variability.png", "figures/cov.png", "report.html"]
    names = ["features.parquet", "valuation.csv", "config.yaml", "trials.csv", *figures]
    assert all(artifact(run, name).stat().st_size for name in [*names, *(f"importance/{m}.csv" for m in MEASURES)])
    assert {"f1_weighted", "majority_f1_weighted", "train_seconds", "rule_paper_share_dropped"} <= set(run.data.metrics)
    assert len(run.data.metrics) < 40
    assert run.inputs.dataset_inputs[0].dataset.name == run.data.tags["dvfi.dataset"] == "visits"
    parent = MlflowClient(sqlite(study[0])).get_run(run.data.tags["mlflow.parentRunId"])
    assert all(artifact(parent, name).stat().st_size for name in figures)


def test_no_cell_reaches_the_store_or_the_terminal(study):
    folder, done = study
    stored = [path for path in folder.rglob("*") if path.is_file() and path.name != "visits.csv"]
    texts = [
        pd.read_parquet(path).to_csv().encode() if path.suffix == ".parquet" else path.read_bytes() for path in stored
    ]
    assert len(stored) > 20
    for text in (*texts, (done.stdout + done.stderr).encode()):
        assert MARKER.encode() not in text
        assert NUMBER.encode() not in text


def test_the_terminal_shows_the_answer_with_names_as_plain_text(study):
    done = study[1]
    assert re.search(r"majority +(\d+\.\d +){9}", done.stdout)
    assert "The published rule drops 2 of 4 columns" in done.stdout
    assert "[red]dose" in done.stdout
    assert "\x1b" not in done.stdout + done.stderr
    assert "identifier (1): visit_id" in done.stderr


def test_a_finished_run_is_skipped_and_still_compared(study):
    folder = study[0]
    (earlier,) = model_runs(sqlite(folder))
    done = dvfi(folder, *RUN, "model=nb", "--json")
    answer = json.loads(done.stdout)
    assert [(run["run_id"], run["status"]) for run in answer["runs"]] == [(earlier.info.run_id, "FINISHED")]
    assert "Skipping 1 run" in done.stderr
    parent = MlflowClient(sqlite(folder)).get_run(answer["study"])
    assert "nb" in set(pd.read_csv(io.BytesIO(artifact(parent, "scores.csv").read_bytes()))["model"])


@pytest.mark.slow
def test_force_a_deleted_run_and_another_experiment_each_run_again(tmp_path):
    def run_id(*words, **variables):
        return dvfi_json(tmp_path, *RUN, "model=nb", *words, **variables)["runs"][0]["run_id"]

    visits().to_csv(tmp_path / "visits.csv", index=False)
    first = run_id()
    MlflowClient(sqlite(tmp_path)).delete_run(first)
    assert len({first, run_id(), run_id("--force"), run_id(MLFLOW_EXPERIMENT_NAME="it's another")}) == 4
    assert {run.info.status for run in all_runs(sqlite(tmp_path))} == {"FINISHED"}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["nowhere.csv", "--target", "outcome"], "nowhere.csv"),
        (["visits.csv"], "--target"),
        (["visits.csv", "--target", "outcomes"], 'Did you mean "outcome"'),
        (["visits.csv", "--target", "site"], "one class"),
        (["visits.csv", "--target", "dose"], "continuous"),
        (["visits.csv", "--target", "outcome", "model=svm"], 'no model "svm"'),
        (["visits.csv", "--target", "outcome", "--rule", "mine.json"], "mine.json"),
        (["visits.csv", "other.csv"], "Give one"),
        (["--colour"], "--help"),
    ],
)
def test_bad_input_gets_one_line_before_any_run(tmp_path, monkeypatch, capsys, words, message):
    visits().assign(site="north").to_csv(tmp_path / "visits.csv", index=False)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", sqlite(tmp_path))
    assert main(["run", *words]) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert message in err
    assert [path.name for path in tmp_path.iterdir()] == ["visits.csv"]
