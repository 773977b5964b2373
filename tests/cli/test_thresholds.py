import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from benchmarks.planted import GUESSING, Planted, results
from dvfi.cli.main import main
from dvfi.selection.ladder import LADDERS
from dvfi.selection.rule import combined_rule, load_rule
from dvfi.tracking.store import open_store
from tests.tracking.planted import log


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    """Nine datasets in two experiments, with a threshold planted at a variability of 0.6 and on the second rung."""
    folder = tmp_path_factory.mktemp("planted")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{folder}/mlflow.db")
        store = open_store()
        for place, result in enumerate(results([Planted(number) for number in range(9)])):
            log(store, result, "first" if place < 3 else "second")
        harmful = Planted(9, variability=1, safe_rungs=0).result()
        log(store, replace(harmful, tags=harmful.tags | {"dvfi.synthetic": "true"}), "unusable")
        log(store, replace(harmful, metrics=harmful.metrics | GUESSING), "unusable")
        yield store


def analyses(store):
    ids = [experiment.experiment_id for experiment in store.experiments()]
    return store.client.search_runs(ids, "tags.`dvfi.role` = 'thresholds'")


def test_the_planted_threshold_is_recovered_written_and_logged(store, capsys):
    assert main(["thresholds", "--json", "--output", "rule.json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert load_rule("rule.json") == combined_rule(
        "fitted", LADDERS["default"].cuts[1], LADDERS["default_no_target"].cuts[1]
    )
    assert set(printed["evidence"]["importance_lost"]["variability"].values()) == {0.6}
    assert printed["evidence"]["certified"]
    assert printed["evidence"]["left_out"] == {"no better than guessing": 1, "synthetic": 1}

    run = analyses(store)[0]
    folder = Path(store.client.download_artifacts(run.info.run_id, ""))
    assert (run.info.status, run.data.metrics["datasets"]) == ("FINISHED", 9)
    assert json.loads((folder / "rule.json").read_text()) == printed == json.loads(Path("rule.json").read_text())
    assert len(list(folder.glob("figures/*.png"))) == 3
    assert (folder / "report.html").is_file()


def test_one_experiment_is_too_few_datasets_and_says_so(store, capsys):
    assert main(["thresholds", "--experiment", "first", "--risk", "0.05"]) == 0
    printed = capsys.readouterr().out
    assert "3 runs on 3 datasets" in printed
    assert "a risk of 5% needs 19 datasets" in printed


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--experiment", "Default"], "There are no runs"),
        (["--experiment", "unusable"], "1 no better than guessing, 1 synthetic"),
        (["--risk", "10"], "between 0 and 1"),
        (["--output", "mlflow.db"], "Name a .json file"),
        (["--output", "nowhere/rule.json"], "a folder that exists"),
    ],
)
def test_a_mistake_gets_one_line_and_no_run(store, capsys, words, message):
    before = len(analyses(store))
    assert main(["thresholds", *words]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert len(analyses(store)) == before


@pytest.mark.slow
def test_under_mlflow_run_the_projects_run_is_the_analysis(store):
    before, project = len(analyses(store)), Path(__file__).parents[2]
    command = ["mlflow", "run", str(project), "-e", "thresholds", "--env-manager", "local"]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    overrides = ["-P", "overrides=--output 'my rule.json'"]
    subprocess.run([sys.executable, "-m", *command, *overrides], env=os.environ | {"PATH": path}, check=True)
    runs = analyses(store)
    assert len(runs) == before + 1
    assert (runs[0].data.tags["mlflow.project.entryPoint"], runs[0].info.status) == ("thresholds", "FINISHED")
    assert "foreign" not in load_rule("my rule.json").evidence["left_out"]
