import lightgbm
import mlflow
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC

import dvfi
from dvfi.analysis.findings import MEASURES
from tests.commands import all_runs, artifact
from tests.runs import MARKER, visits

pytestmark = pytest.mark.usefixtures("tracking_uri")

DATA = visits().drop(columns="visit_id")
TEXT, y = DATA.drop(columns="outcome"), DATA["outcome"]
NUMBERS, CODES = TEXT.assign(ward=pd.factorize(TEXT["ward"], sort=True)[0]).fillna(0), (y == "stay").astype(int)
TRAIN, TEST = slice(180), slice(180, None)


@pytest.fixture(autouse=True)
def forget_the_last_stores_experiment(tracking_uri):
    mlflow.set_experiment(experiment_id="0")


def pipeline(last):
    encode = make_column_transformer((OneHotEncoder(), ["ward"]), (SimpleImputer(), ["noise", "dose"]))
    return make_pipeline(encode, last)


def logged(model, X=TEXT, labels=y, **options):
    with mlflow.start_run() as run:
        dvfi.log_analysis(model, X[TRAIN], labels[TRAIN], X[TEST], labels[TEST], importance="fast", **options)
    return mlflow.get_run(run.info.run_id)


def features(run, folder="dvfi"):
    return pd.read_parquet(artifact(run, f"{folder}/features.parquet")).set_index("feature")


def evaluated(model, **config):
    with mlflow.start_run() as run:
        uri = mlflow.sklearn.log_model(model, pip_requirements=[], serialization_format="cloudpickle").model_uri
        config = {"importance": "fast"} | config
        result = mlflow.models.evaluate(
            uri, DATA[TEST], targets="outcome", model_type="classifier", evaluators="dvfi", evaluator_config=config
        )
    return mlflow.get_run(run.info.run_id), result


MODELS = {
    "one-hot forest": lambda: (
        pipeline(RandomForestClassifier(20, random_state=0)).fit(TEXT[TRAIN], y[TRAIN]),
        TEXT,
        y,
    ),
    "xgboost": lambda: (xgboost.XGBClassifier(n_estimators=10).fit(NUMBERS[TRAIN], CODES[TRAIN]), NUMBERS, CODES),
    "booster": lambda: (
        xgboost.train({"objective": "binary:logistic"}, xgboost.DMatrix(NUMBERS[TRAIN], CODES[TRAIN])),
        NUMBERS,
        CODES,
    ),
    "lightgbm": lambda: (
        lightgbm.LGBMClassifier(n_estimators=20, verbose=-1).fit(TEXT.astype({"ward": "category"})[TRAIN], y[TRAIN]),
        TEXT.astype({"ward": "category"}),
        y,
    ),
    "function": lambda: (LogisticRegression().fit(NUMBERS[TRAIN], CODES[TRAIN]).predict_proba, NUMBERS, CODES),
}


@pytest.mark.parametrize("kind", MODELS)
def test_every_kind_of_model_gets_six_tables_under_its_input_columns(kind):
    run = logged(*MODELS[kind](), dataset="visits")
    for measure in MEASURES:
        assert set(pd.read_csv(artifact(run, f"dvfi/importance/{measure}.csv"))["feature"]) == set(TEXT.columns)
    assert features(run)["shap"].idxmin() == features(run)["permutation"].idxmin() == "noise"
    assert (run.data.tags["dvfi.dataset"], run.data.tags["dvfi.format"]) == ("visits", "1")
    assert run.data.metrics["f1_weighted"] > 0.75
    assert run.data.metrics["rule_paper_f1_weighted_change"] < -0.05
    assert all(MARKER.encode() not in path.read_bytes() for path in artifact(run, "").rglob("*.*"))


def test_standardised_arrays_are_flagged():
    X = StandardScaler().fit_transform(NUMBERS[["dose", "noise"]])
    run = logged(LogisticRegression().fit(X[TRAIN], CODES[TRAIN]), X, CODES.to_numpy())
    assert features(run)["standardised"].all()
    assert b"standardised" in artifact(run, "dvfi/report.html").read_bytes()


def test_nothing_of_the_users_is_overwritten():
    model = pipeline(LogisticRegression()).fit(TEXT[TRAIN], y[TRAIN])
    with mlflow.start_run(run_name="mine", description="My note", tags={"dvfi.dataset": "mine"}) as active:
        mlflow.log_metric("f1_weighted", 0.123)
        mlflow.log_text("mine", "dvfi/report.html")
        dvfi.log_analysis(model, TEXT[TRAIN], y[TRAIN], TEXT[TEST], y[TEST], importance="fast")
        mlflow.log_param("seed", 99)
    run = mlflow.get_run(active.info.run_id)
    assert (run.info.run_name, run.data.tags["mlflow.note.content"], run.data.tags["dvfi.dataset"]) == (
        "mine",
        "My note",
        "mine",
    )
    assert (run.data.metrics["f1_weighted"], run.data.params["seed"]) == (0.123, "99")
    assert artifact(run, "dvfi/report.html").read_text() == "mine"
    expected = f1_score(y[TEST], model.predict(TEXT[TEST]), average="weighted")
    assert run.data.metrics["dvfi-2.f1_weighted"] == pytest.approx(expected)


def test_autologging_records_none_of_dvfis_own_fits(tracking_uri):
    mlflow.autolog(log_models=False, silent=True)
    try:
        with mlflow.start_run() as active:
            model = pipeline(RandomForestClassifier(5)).fit(TEXT[TRAIN], y[TRAIN])
            probabilities, before = model.predict_proba(TEXT), mlflow.get_run(active.info.run_id)
            ours = dvfi.log_analysis(model, TEXT[TRAIN], y[TRAIN], TEXT[TEST], y[TEST], importance="fast")
    finally:
        mlflow.autolog(disable=True)
    (after,) = all_runs(tracking_uri)
    assert before.data.params
    assert {key: value for key, value in after.data.params.items() if not key.startswith("dvfi.")} == before.data.params
    assert after.data.metrics == before.data.metrics | ours
    assert after.inputs.to_dictionary() == before.inputs.to_dictionary()
    np.testing.assert_array_equal(model.predict_proba(TEXT), probabilities)


def test_the_evaluator_logs_what_log_analysis_does():
    model = pipeline(LogisticRegression()).fit(TEXT[TRAIN], y[TRAIN])
    run, result = evaluated(model, train_data=DATA[TRAIN])
    pd.testing.assert_frame_equal(features(run), features(logged(model)))
    assert result.metrics["f1_weighted"] == run.data.metrics["f1_weighted"]


def test_without_training_data_the_evaluation_data_is_valued():
    run, _ = evaluated(pipeline(LogisticRegression()).fit(TEXT[TRAIN], y[TRAIN]))
    assert run.data.tags["dvfi.valued"] == "evaluation data"
    assert features(run).loc["ward", "variability"] == 3 / 60
    assert features(run)[list(MEASURES)].notna().all(axis=None)
    assert "rule_paper_share_dropped" in run.data.metrics
    assert "rule_paper_f1_weighted_change" not in run.data.metrics


def test_mistakes_get_one_clear_message():
    with pytest.raises(dvfi.InputError, match="start_run"):
        dvfi.log_analysis(None, TEXT, y, TEXT, y)
    with pytest.raises(dvfi.InputError, match="probabilit"):
        logged(LinearSVC().fit(NUMBERS, y), NUMBERS)
    with pytest.raises(dvfi.InputError, match='Did you mean "train_data"'):
        evaluated(LogisticRegression().fit(NUMBERS, y), training_data=DATA)
