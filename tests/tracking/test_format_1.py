"""A store of format 1, which every release must open whole. Never regenerate it: add a folder for a new format.

An MLflow database holds absolute paths, so each run is kept as its values and the files that dvfi reads back.
"""

import json
from pathlib import Path

import pytest
from mlflow.entities import Metric, Param

from dvfi.analysis import fit_thresholds
from dvfi.analysis.answer import headline
from dvfi.report.study import study_files
from dvfi.study.compose import compose_sweep
from dvfi.tracking.evidence import load_evidence
from dvfi.tracking.read import load_findings

STORE = Path(__file__).parents[1] / "fixtures" / "store-format-1"


@pytest.fixture
def runs(store):
    ids = {}
    for folder in STORE.iterdir():
        stored = json.loads((folder / "run.json").read_text())
        run_id = ids[folder.name] = store.client.create_run(store.experiment_id(), tags=stored["tags"]).info.run_id
        metrics = [Metric(key, value, 0, 0) for key, value in stored["metrics"].items()]
        store.client.log_batch(run_id, metrics, [Param(*item) for item in stored["params"].items()])
        store.client.log_artifacts(run_id, folder / "artifacts")
        store.client.set_terminated(run_id)
    return ids


def test_thresholds_are_fitted_on_every_run(store, runs):
    evidence = load_evidence(store=store)
    assert evidence.features.groupby("run_id").size().to_dict() == {
        runs["wine-nb"]: 13,
        runs["wine-xgb"]: 13,
        runs["own-run"]: 4,
    }
    assert evidence.ladders["run_id"].nunique() == 3
    assert evidence.runs["log_loss"].max() < 9  # which is the user's own metric of that name
    fitted = fit_thresholds(evidence).rule.evidence
    assert (fitted["datasets"], fitted["runs"], fitted["left_out"]) == (2, 3, {})


def test_a_study_compares_the_runs(store, runs):
    findings = [load_findings(store, runs[name]) for name in ("wine-nb", "wine-xgb", "own-run")]
    assert headline(findings[1]) == pytest.approx(store.client.get_run(runs["wine-xgb"]).data.metrics)
    assert b"flavanoids" in study_files(findings, [])["report.html"]


def test_a_runs_configuration_still_composes():
    (settings,) = compose_sweep(table=str(STORE / "wine-xgb/artifacts/config.yaml")).runs
    assert (settings.dataset.name, settings.model.name, settings.tuning.trials) == ("wine", "xgb", 5)
