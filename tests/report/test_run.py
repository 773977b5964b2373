import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.stats import spearmanr

from dvfi.analysis.findings import MEASURES
from dvfi.report.run import run_files
from tests.report.findings import HOSTILE, features, findings, hostile_findings
from tests.report.pages import addresses, parse, rows, text

pytestmark = pytest.mark.filterwarnings("error")

RUN = findings(features(["age", "bed", "ward", "sex"], shap=[6, 1, 2, 1], permutation=[0.1, 0.003, 0, -0.01]))


@pytest.fixture(scope="module")
def files():
    return run_files(RUN)


def test_a_run_has_two_figures_its_correlations_and_a_page(files):
    assert set(files) == {"figures/variability.png", "figures/cov.png", "correlations.csv", "report.html"}
    assert Image.open(io.BytesIO(files["figures/cov.png"])).format == "PNG"
    table = pd.read_csv(io.BytesIO(files["correlations.csv"]), index_col="metric")
    assert table.loc["cov", "shap"] == pytest.approx(spearmanr(RUN.features["cov"], RUN.features["shap"]).statistic)


def test_the_same_findings_give_the_same_bytes(files):
    assert run_files(RUN) == files


def test_the_page_opens_with_the_answer(files):
    page = parse(files)
    assert page.select_one("main > *")["id"] == "answer"
    for words in (
        "XGBoost 90.0% weighted F1, against 50.0%",
        "age60.0% ward20.0%",
        "2 of 4",
        "bed, sex",
        "0.4 points lost",
        "from 90.0% to 89.6%",
    ):
        assert words in text(page, "#answer")


def test_a_column_that_matters_but_can_go_is_marked(files):
    assert [entry.span.text for entry in parse(files).select("#answer .entry:has(.hatched)")] == ["bed", "sex"]


def test_a_weak_part_of_a_column_that_stays_is_not_marked():
    parts = findings(RUN.features.assign(column=["age", "age", "ward", "sex"]))
    assert [entry.span.text for entry in parse(run_files(parts)).select("#answer .entry:has(.hatched)")] == ["sex"]


def test_the_page_loads_nothing_and_its_links_lead_to_its_sections(files):
    page = parse(files)
    assert addresses(page) == []
    assert all(page.select_one(link["href"]) for link in page.select("a"))


def test_table_2_has_the_model_beside_the_guess(files):
    assert rows(parse(files), "#table-2") == [
        ["xgb", *["90.0"] * 9, "0.300", "3.0 s", "0.20 s"],
        ["Majority-class guess", *["50.0"] * 9, "0.690", "", ""],
    ]


def test_a_ranking_shows_what_is_above_zero_and_pales_what_may_be_chance(files):
    permutation, *others = parse(files).select(".rankings section")
    assert len(others) == 5
    assert [name.text for name in permutation.select(".name")] == ["age", "bed"]
    assert [bar.get("class") for bar in permutation.select("i")] == [None, ["pale"]]
    assert "reference_rf" in others[-1].text


def test_the_confusion_matrix_has_true_classes_down_and_predicted_ones_across():
    page = parse(run_files(findings(confusion=[[30, 10], [0, 42]])))
    assert rows(page, ".confusion") == [["no", "30", "10", "75%", "126"], ["yes", "·", "42", "100%", "126"]]


def test_the_search_and_the_preparation_are_shown(files):
    page = parse(files)
    assert [circle.text for circle in page.select("circle")] == ["Trial 0: 80.0%", "Trial 1: 85.0%", "Trial 3: 90.0%"]
    assert "Dropped 2 empty columns." in text(page)


def test_names_stay_text():
    page = parse(run_files(hostile_findings()))
    assert len(page.select("script")) == 1
    assert not page.select("[onerror]")
    assert addresses(page) == []
    assert {name.text for name in page.select("#all-features .name")} == set(HOSTILE)
    assert "gives the target away" in text(page, "#warnings")


def test_a_users_own_model_has_no_search_and_claims_no_cost():
    rules = {rule: {"share_dropped": 0.5} for rule in ("paper", "default")}
    page = parse(run_files(findings(seed=None, trials=pd.DataFrame(), winner={}, seconds={"shap": 1}, rules=rules)))
    assert "Not measured" in text(page, "#answer")
    assert not page.select("#search")
    assert rows(page, "#table-2")[0][-2:] == ["–", "1.0 s"]
    assert "None" not in text(page)


def test_one_feature_with_no_importance_and_infinite_cov_still_has_a_page():
    table = features(1, cov=np.inf, **dict.fromkeys([*MEASURES, "total_gain", "total_cover"], 0.0))
    page = parse(run_files(findings(table)))
    assert "does not depend on any column" in text(page, "#answer")
    assert "∞" in text(page, "#all-features")
    assert "nan" not in text(page).lower().split()


def test_2000_features_and_100_classes_leave_the_page_short():
    files = run_files(findings(features(2000), labels=[f"class {i}" for i in range(100)]))
    page = parse(files)
    assert len(page.select("#all-features .name")) == 2000
    assert len(page.select(".rankings .entry")) == 6 * 12
    assert len(rows(page, ".confusion")) == 20
    assert len(files["report.html"]) < 2_000_000
