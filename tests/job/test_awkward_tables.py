"""Tables that trip up neighbouring tools, each taken through a whole run."""

import json

import numpy as np
import pandas as pd
import pytest

from dvfi.data.split import split
from dvfi.job.examine import examine
from dvfi.job.quiet import quietly
from dvfi.job.run import survey_split, tune
from tests.runs import completed, features_of, planned, sheet_of, visits

MODELS = ["xgb", "rf", "lr", "mlp", "nb"]
NAMES = ["<script>", "=1+1", "$x^2$", "${oops}", "体温", "a[0]<5%", 'say "x", y', "two\nlines", "é" * 300, "7"]


def findings_of(result):
    return json.loads(result.files["findings.json"])


@pytest.mark.parametrize("model", ["xgb", "lr"])
def test_names_and_labels_stay_as_they_are(tmp_path, model):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(120, len(NAMES))).round(2), columns=NAMES)
    frame["${target}"] = np.where(frame["=1+1"] > 0, "<b>yes</b>", "=cmd()")
    result = completed(*planned(frame, tmp_path, f"model={model}", "scaler=standard"))
    assert list(features_of(result).index) == NAMES
    assert set(findings_of(result)["classes"]["label"]) == {"<b>yes</b>", "=cmd()"}
    assert sheet_of(result, "importance/shap.csv")["feature"][0] == "'=1+1"
    assert b"<b>yes" not in result.files["report.html"]


@pytest.mark.parametrize("labels", [(True, False), (3, 10), ("a", "b")])
def test_classes_are_reported_under_their_own_labels(tmp_path, labels):
    frame = visits().assign(outcome=lambda frame: np.where(frame["outcome"] == "home", *labels))
    result = completed(*planned(frame, tmp_path, "model=xgb", "scaler=none"))
    assert set(findings_of(result)["classes"]["label"]) == set(map(str, labels))


@pytest.mark.parametrize("model", ["xgb", "mlp"])
def test_tiny_classes_are_kept_and_named(tmp_path, model):
    frame = visits().assign(patient=np.arange(240) // 4)
    frame.loc[0, "outcome"], frame.loc[[10, 20, 30], "outcome"], frame.loc[40:43, "outcome"] = "alone", "few", "family"
    plan = planned(frame, tmp_path, f"model={model}", "tuning.folds=5", target="outcome", group="patient")
    steps = " ".join(findings_of(completed(*plan))["steps"])
    assert all(f'"{label}"' in steps for label in ("alone", "few", "family"))


@pytest.fixture(scope="module")
def extremes():
    frame, rng = visits(120), np.random.default_rng(0)
    awkward = {
        "infinite": rng.choice([1.5, 2.5, 7.5, np.inf, -np.inf], 120),
        "huge": rng.normal(size=120) * 1e300,
        "tiny": rng.normal(size=120) * 1e-300,
        "negative": -rng.random(120) - 1,
        "at_most_zero": -rng.integers(5, size=120) / 2,
        "nearly_empty": [1.5, 2.5] + [np.nan] * 118,
        "many_levels": [f"v{code}" for code in rng.zipf(1.5, 120)],
    }
    return pd.DataFrame(awkward).join(frame)


@pytest.mark.parametrize("scaler", ["simple", "normalizer", "robust", "minmax", "standard", "none"])
@pytest.mark.parametrize("model", MODELS)
def test_extreme_numbers_work_with_every_scaler_and_model(tmp_path, extremes, surveys, model, scaler):
    dataset, job = planned(extremes, tmp_path, f"model={model}", f"scaler={scaler}", "tuning.trials=1")
    parts = split(dataset, 0)
    with quietly():
        if not surveys:
            surveys.append(survey_split(dataset, job, 1, print))
        findings = examine(
            tune(parts, job.settings)[0], parts, surveys[0], dataset="", samples=job.settings.importance, seed=0
        )
    seen = findings.features.query("kind != 'identifier'")
    assert np.isfinite(seen[["shap", "permutation", "gain", "gini"]].to_numpy()).all()
    assert np.isfinite(list(findings.scores.values())).all()


@pytest.fixture(scope="module")
def surveys():
    return []


@pytest.mark.parametrize("model", MODELS)
def test_one_feature_is_enough(tmp_path, model):
    result = completed(*planned(visits()[["dose", "outcome"]], tmp_path, f"model={model}", "scaler=standard"))
    assert features_of(result).loc["dose", ["permutation", "shap", "gain", "gini"]].gt(0).all()


@pytest.mark.parametrize(("rows", "width"), [(30, 80), pytest.param(300, 2000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("model", ["xgb", "lr"])
def test_more_features_than_rows(tmp_path, model, rows, width):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(rows, width)).round(2)).add_prefix("x")
    frame["y"] = frame["x0"] > 0
    features = features_of(completed(*planned(frame, tmp_path, f"model={model}", "scaler=standard")))
    assert len(features) == width
    assert features["gain"].idxmax() == "x0"
