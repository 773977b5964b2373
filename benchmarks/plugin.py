"""The dvfi evaluator beside MLflow's own with SHAP on, for a forest on the synthetic hospital table."""

import os
import tempfile
import warnings
from functools import partial

import mlflow
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

from benchmarks import tables
from benchmarks.harness import machine, markdown, measure


def main() -> None:
    warnings.simplefilter("ignore")
    table = tables.table("hospital")
    train, test = (
        pd.DataFrame(X).add_prefix("x").fillna(0).assign(y=y)
        for X, y in ((table.X_train, table.y_train), (table.X_test, table.y_test))
    )
    forest = RandomForestClassifier(200, random_state=0, n_jobs=-1).fit(train.drop(columns="y"), train["y"])
    shap_on = {"log_model_explainability": True, "explainability_nsamples": len(test), "ignore_exceptions": False}
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        mlflow.set_tracking_uri(f"sqlite:///{folder}/mlflow.db")
        with mlflow.start_run():
            uri = mlflow.sklearn.log_model(forest, pip_requirements=[], serialization_format="cloudpickle").model_uri
        evaluate = partial(mlflow.models.evaluate, uri, test, targets="y", model_type="classifier")
        for title, evaluator, config in (
            ("dvfi, first call in the process", "dvfi", {"train_data": train}),
            ("dvfi", "dvfi", {"train_data": train}),
            ("dvfi, without `train_data`", "dvfi", {}),
            ("MLflow's default", "default", shap_on),
        ):
            with mlflow.start_run():
                cost = measure(partial(evaluate, evaluators=evaluator, evaluator_config=config))
            rows.append({"Evaluator": title, "Seconds": cost.seconds, "Peak MB": cost.peak_mb})
    assert "shap_feature_importance_plot" in cost.result.artifacts, "MLflow's evaluator did not get to SHAP."
    print(f"{table}; {len(test):,} rows explained.\n")
    print(
        markdown(row | {"Ratio": cost.seconds / row["Seconds"]} for row in rows), machine("mlflow", "shap"), sep="\n\n"
    )


if __name__ == "__main__":
    os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
    main()
