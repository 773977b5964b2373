"""The wheel, a git URL and `mlflow run`, each used from another folder."""

import json
import shutil
import site
import subprocess
import sys
from pathlib import Path

import pytest

from tests.commands import (
    BIN,
    ROOT,
    all_runs,
    artifact,
    command,
    eventually,
    free_port,
    listening,
    model_runs,
    sqlite,
    started,
)
from tests.runs import SMALL

pytestmark = pytest.mark.slow

SWEEP = " ".join(["visits.csv --target outcome model=nb,lr scaler=standard", *SMALL])
EVALUATE = """
import json, sys, mlflow, pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

data = pd.read_csv("visits.csv")[["dose", "ward", "outcome"]]
train, test = data[:180], data[180:]
encode = make_column_transformer((OneHotEncoder(), ["ward"]), (StandardScaler(), ["dose"]))
model = make_pipeline(encode, LogisticRegression()).fit(train[["dose", "ward"]], train["outcome"])
asked = {"evaluators": "dvfi", "evaluator_config": {"train_data": train, "dataset": "visits"}} if sys.argv[1:] else {}
with mlflow.start_run():
    uri = mlflow.sklearn.log_model(model, pip_requirements=[], serialization_format="cloudpickle").model_uri
    result = mlflow.models.evaluate(uri, test, targets="outcome", model_type="classifier", **asked)
print(json.dumps([result.metrics, sorted(result.artifacts)], default=float))
"""


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A repository of the files that this one tracks, as they are now."""
    copy = tmp_path_factory.mktemp("repositories") / "dvfi.git"
    for name in subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).splitlines():
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, copy / name)
    for words in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "All"],
    ):
        command(copy, "git", *words)
    return copy


@pytest.fixture(scope="module")
def git_url(checkout):
    port = free_port()
    words = ["daemon", "--listen=127.0.0.1", f"--port={port}", "--export-all", f"--base-path={checkout.parent}"]
    with started(checkout, "git", *words):
        eventually(lambda: listening(port))
        yield f"git://127.0.0.1:{port}/dvfi.git"


@pytest.fixture
def bare(tmp_path_factory):
    """Runs a program of a new environment, which has this one's libraries but not dvfi."""
    home = tmp_path_factory.mktemp("environment")
    command(home, sys.executable, "-m", "venv", "--without-pip", ".")
    (packages,) = home.glob("lib/*/site-packages")
    for library in Path(site.getsitepackages()[0]).iterdir():
        if "dvfi" not in library.name:
            (packages / library.name).symlink_to(library)
    return lambda folder, program, *words: command(folder, home / "bin" / program, *words, PYTHONPATH="")


def test_the_wheel_runs_and_plugs_in_only_when_asked(checkout, bare, folder):
    command(folder, sys.executable, "-m", "build", "--wheel", "--outdir", "dist", checkout)
    # On its own, MLflow 3.19 cannot import XGBoost in the middle of an evaluation: see dvfi.plugin.import_hooks.
    without = bare(folder, "python", "-c", f"import xgboost{EVALUATE}").stdout.splitlines()[-1]
    bare(folder, "python", "-m", "pip", "install", "--no-deps", *folder.glob("dist/*.whl"))
    assert bare(folder, "python", "-c", EVALUATE).stdout.splitlines()[-1] == without
    assert not model_runs(sqlite(folder))

    bare(folder, "python", "-c", EVALUATE, "ask")
    (run,) = model_runs(sqlite(folder))
    sheets = list(artifact(run, "dvfi/importance").glob("*.csv"))
    assert len(sheets) == 6
    for sheet in sheets:
        assert {line.partition(",")[0] for line in sheet.read_text().splitlines()} == {"feature", "dose", "ward"}
    assert json.loads(bare(folder, "dvfi", "thresholds", "--json").stdout)["evidence"]["datasets"] == 1

    bare(folder, "dvfi", "run", *SWEEP.split(), "model=nb", "log_model=true")
    (run,) = (run for run in model_runs(sqlite(folder)) if run.data.tags["dvfi.model"] == "nb")
    predict = f"""
import mlflow, pandas as pd
rows = pd.read_csv("visits.csv")
print((mlflow.pyfunc.load_model("runs:/{run.info.run_id}/model").predict(rows) == rows["outcome"]).mean())
"""
    assert float(bare(folder, "python", "-c", predict).stdout.splitlines()[-1]) > 0.8


def test_an_install_from_a_git_url_runs(git_url, bare, folder):
    bare(folder, "python", "-m", "pip", "install", "--no-deps", f"git+{git_url}")
    bare(folder, "dvfi", "run", *SWEEP.split())
    assert len(model_runs(sqlite(folder))) == 2


@pytest.mark.parametrize("source", ["checkout", "git_url"])
def test_mlflow_run_puts_a_sweep_under_its_own_run_in_the_callers_store(source, folder, request):
    project = [BIN / "mlflow", "run", request.getfixturevalue(source), "--env-manager", "local"]
    command(folder, *project, "-P", f"overrides={SWEEP}")
    (parent,) = (run for run in all_runs(sqlite(folder)) if "mlflow.project.entryPoint" in run.data.tags)
    assert [run.data.tags["mlflow.parentRunId"] for run in model_runs(sqlite(folder))] == [parent.info.run_id] * 2
    assert artifact(parent, "report.html").exists()

    command(folder, *project, "-e", "thresholds", "-P", "overrides=--output 'my rule.json'")
    command(folder, *project, "-e", "select", "-P", "overrides=visits.csv --rule 'my rule.json' --output kept.csv")
    assert "visit_id" not in (folder / "kept.csv").read_text()
    assert {run.info.status for run in all_runs(sqlite(folder))} == {"FINISHED"}
