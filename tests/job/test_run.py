import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn.metrics import f1_score
from sklearn.naive_bayes import GaussianNB

from dvfi.analysis.findings import MEASURES
from dvfi.data.split import split, split_rows
from dvfi.job.files import read_findings
from dvfi.job.run import survey_split, tune
from dvfi.job.survey import survey
from dvfi.study.compose import compose_sweep
from tests.runs import MARKER, completed, features_of, planned, sheet_of, visits

NINE = [f"{score}_{mean}" for score in ("precision", "recall", "f1") for mean in ("micro", "macro", "weighted")]


@pytest.fixture(scope="module", params=["xgb", "rf", "lr", "mlp", "nb"])
def result(request, tmp_path_factory):
    return completed(*planned(visits(), tmp_path_factory.mktemp("run"), f"model={request.param}", "scaler=standard"))


def test_a_run_has_nine_scores_and_six_tables(result):
    assert all(result.metrics[name] > 0.75 for name in NINE)
    assert result.metrics["majority_f1_weighted"] < 0.45
    for measure in MEASURES:
        table = sheet_of(result, f"importance/{measure}.csv").set_index("feature")
        assert set(table.index) == {"visit_id", "dose", "ward", "noise"}
        assert table["share"].sum() == pytest.approx(1)
        assert np.isnan(table.loc["visit_id", "importance"])


def test_the_columns_that_decide_the_outcome_rank_first(result):
    for measure in ("permutation", "shap"):
        assert set(features_of(result)[measure].nlargest(2).index) == {"dose", "ward"}


def test_a_reference_model_supplies_what_the_model_lacks(result):
    model, sources = result.tags["dvfi.model"], features_of(result).iloc[0]
    assert sources["gain_source"] == ("xgb" if model == "xgb" else "reference_xgb")
    assert sources["gini_source"] == ("rf" if model == "rf" else "reference_rf")
    assert sources["shap_source"] == sources["permutation_source"] == model


def test_no_cell_is_in_a_result(result):
    assert MARKER not in repr(result) + features_of(result).to_csv()


def test_findings_can_be_read_back(result):
    findings = read_findings(result.files.__getitem__)
    assert findings.scores["f1_macro"] == result.metrics["f1_macro"]
    assert np.sum(findings.confusion) == int(result.params["rows.test"]) == 60


def test_the_same_seed_gives_the_same_tables_on_any_number_of_threads(tmp_path):
    plan = planned(visits(), tmp_path, "model=mlp")
    first, second, other = (
        completed(*plan),
        completed(*plan, 2),
        completed(*planned(visits(), tmp_path, "model=mlp", "seed=1")),
    )
    for name in (name for name in first.files if name.endswith((".csv", ".parquet"))):
        assert first.files[name] == second.files[name], name
    assert first.files["importance/shap.csv"] != other.files["importance/shap.csv"]


def test_test_rows_change_neither_valuation_nor_tuning(tmp_path):
    def outcome(frame):
        dataset, job = planned(frame, tmp_path, "tuning.trials=4")
        parts = split_rows(dataset, np.arange(180), np.arange(180, 240))
        return survey(parts, job.rules, reference_rows=500, seed=0).valuation, tune(parts, job.settings)[1].trials

    changed = visits()
    changed.loc[180:, ["dose", "ward", "noise"]] = [-1e6, "unseen", np.nan]
    for before, after in zip(outcome(visits()), outcome(changed), strict=True):
        assert_frame_equal(before, after)


def test_the_published_rule_is_judged_by_retraining(tmp_path):
    dataset, job = planned(visits().drop(columns="noise"), tmp_path, "scaler=none", "+model.params.var_smoothing=1e-9")
    metrics, parts = completed(dataset, job).metrics, split(dataset, 0)
    X_train, X_test = (parts.encoder.matrix(table) for table in (parts.train, parts.test))

    def weighted_f1(columns):
        predicted = GaussianNB().fit(X_train[columns], parts.y_train).predict(X_test[columns])
        return f1_score(parts.y_test, predicted, average="weighted")

    assert metrics["rule_paper_share_dropped"] == pytest.approx(2 / 3)
    assert metrics["rule_paper_f1_weighted_change"] == pytest.approx(
        weighted_f1(["ward"]) - weighted_f1(["dose", "ward"])
    )


def test_a_kept_date_is_retrained_with_all_of_its_parts(tmp_path):
    days = pd.Series(
        pd.Timestamp("2020-01-01") + pd.to_timedelta(np.random.default_rng(0).integers(999, size=400), "D")
    )
    result = completed(*planned(pd.DataFrame({"day": days, "outcome": days.dt.day_of_week > 4}), tmp_path))
    assert not features_of(result)["keep_default"].all()
    assert result.metrics["rule_default_share_dropped"] == result.metrics["rule_default_log_loss_change"] == 0


def test_a_rule_that_drops_everything_scores_as_the_majority_guess(tmp_path):
    metrics = completed(*planned(visits()[["dose", "outcome"]], tmp_path)).metrics
    assert metrics["rule_paper_share_dropped"] == 1
    assert metrics["f1_weighted"] + metrics["rule_paper_f1_weighted_change"] == pytest.approx(
        metrics["majority_f1_weighted"]
    )


def test_the_stored_configuration_repeats_the_run(tmp_path):
    _, job = planned(visits(), tmp_path, "model=mlp", "seed=3", keep=["visit_id"])
    (tmp_path / "config.yaml").write_bytes(job.blank().files["config.yaml"])
    assert compose_sweep(table=str(tmp_path / "config.yaml")).runs == [job.settings]


def test_a_runs_key_follows_its_cells_and_settings_and_not_its_folder(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    edited = visits()
    edited.loc[239, "dose"] += 0.01
    key = planned(visits(), tmp_path)[1].key
    assert planned(visits(), tmp_path / "elsewhere", "n_jobs=1")[1].key == key
    others = [
        planned(edited, tmp_path),
        planned(visits(), tmp_path, "tuning.trials=3"),
        planned(visits(), tmp_path, rule="paper"),
        planned(visits(), tmp_path, drop=["noise"]),
    ]
    assert len({key, *(job.key for _, job in others)}) == 5


def test_the_pipeline_is_kept_only_on_request_and_predicts_from_raw_rows(tmp_path):
    dataset, job = planned(visits(), tmp_path)
    assert "predictor.pkl" not in completed(dataset, job).files
    stored = completed(dataset, replace(job, settings=replace(job.settings, log_model=True))).files["predictor.pkl"]
    new = visits(seed=1)
    assert (pickle.loads(stored).predict(new.drop(columns=["outcome", "visit_id"])) == new["outcome"]).mean() > 0.8
    assert f"{MARKER}000".encode() not in stored


def test_standardised_inputs_are_marked(tmp_path):
    frame = visits().assign(dose=lambda frame: (frame["dose"] - frame["dose"].mean()) / frame["dose"].std())
    valuation = survey_split(*planned(frame, tmp_path), 1, print).valuation
    assert list(valuation.index[valuation["standardised"]]) == ["dose"]


def test_the_papers_protocol_lets_models_see_identifiers(tmp_path):
    features = features_of(completed(*planned(visits(), tmp_path, "experiment=paper")))
    assert pd.notna(features.loc["visit_id", "shap"])
