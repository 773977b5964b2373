import gc
import io
import weakref

import pandas as pd
import pytest

from dvfi.report import study
from dvfi.report.study import study_files
from tests.report.findings import HOSTILE, features, findings, hostile_findings, scores
from tests.report.pages import addresses, parse, rows, text

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def drawn(monkeypatch):
    """The points that the figures are drawn from."""
    seen, draw = [], study.figure_files
    monkeypatch.setattr(study, "figure_files", lambda points, subject: seen.append(points) or draw(points, subject))
    return seen


def test_one_dataset_compares_its_models_by_their_mean_over_seeds():
    runs = [
        findings(model="rf", seed=0, f1=0.95),
        findings(model="rf", seed=1, f1=0.75),
        findings(model="lr", seed=0, f1=0.88),
        findings(model="lr", seed=1, f1=0.92),
        findings(model="nb", seed=0, scores=scores(0.4, 2)),
    ]
    files = study_files(iter(runs), ["visits / mlp / seed 0: out of memory"])
    page = parse(files)
    assert [row[:3] for row in rows(page, "#table-2")[:3]] == [
        ["lr", "2", "90.0"],
        ["rf", "2", "85.0"],
        ["nb", "1", "40.0"],
    ]
    assert "Best model lr logistic regression 90.0%" in text(page, "#answer")
    assert "guessing the majority class: nb." in text(page, "#warnings")
    assert "out of memory" in text(page, "#failed")
    table = pd.read_csv(io.BytesIO(files["scores.csv"]))
    assert table[["model", "seed", "f1_weighted"]].to_numpy().tolist() == [
        [run.model, run.seed, run.scores["f1_weighted"]] for run in runs
    ]


def test_a_reference_model_is_drawn_once_under_its_own_name(drawn):
    study_files(findings(model=model, seed=seed) for seed in (0, 1) for model in ("xgb", "rf", "lr", "mlp"))
    counts = drawn[0].groupby("source")[["shap", "gain", "gini"]].count()
    assert counts.T.to_dict("list") == {
        "xgb": [8, 8, 0],
        "rf": [8, 0, 8],
        "lr": [8, 0, 0],
        "mlp": [8, 0, 0],
        "reference_xgb": [0, 8, 0],
        "reference_rf": [0, 0, 8],
    }


def test_many_datasets_each_count_once_through_their_best_model():
    f1 = {("a", "rf"): 0.9, ("b", "rf"): 0.6, ("a", "lr"): 0.8, ("b", "lr"): 0.7, ("c", "rf"): 0.75}
    page = parse(study_files(findings(dataset=name, model=model, f1=value) for (name, model), value in f1.items()))
    assert [row[:4] for row in rows(page, "#all-datasets")] == [
        ["a", "8", "rf", "90.0%"],
        ["b", "8", "lr", "70.0%"],
        ["c", "8", "rf", "75.0%"],
    ]
    default, paper = (" ".join(card.text.split()) for card in page.select("#answer .card")[1:])
    assert "rf on 2 of 3 datasets" in text(page, "#answer")
    assert "0 of 3 datasets" in default
    assert "3 of 3 datasets" in paper
    assert addresses(page) == []


def test_a_large_study_holds_neither_its_runs_nor_all_their_points(drawn, monkeypatch):
    monkeypatch.setattr(study, "MAX_POINTS", 500)
    tables = []

    def runs():
        for i in range(6):
            table = features(400, seed=i, shap=[1e6] + [1] * 399)
            tables.append(weakref.ref(table))
            yield findings(table, dataset=f"d{i}")
        gc.collect()
        assert [table() is None for table in tables[:-1]] == [True] * 5

    page = parse(study_files(runs()))
    assert len(drawn[0]) == 500
    assert (drawn[0]["shap"] > 0.9).sum() == 6
    assert "too many points" in text(page)


def test_names_stay_text_in_a_study_of_many_datasets():
    files = study_files((hostile_findings(dataset=name, seed=None) for name in HOSTILE), HOSTILE)
    page = parse(files)
    assert len(page.select("script")) == 1
    assert not page.select("[onerror]")
    assert [row[0] for row in rows(page, "#all-datasets")] == HOSTILE
    for name in ("scores.csv", "correlations.csv"):
        assert "'=1+1" in pd.read_csv(io.BytesIO(files[name]))["dataset"].tolist()
