"""Add an analysis to a run that is the user's own, touching nothing that is already there."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import count
from typing import Any

import mlflow
from mlflow import MlflowClient

from dvfi.errors import InputError
from dvfi.job.result import FORMAT, Result
from dvfi.plugin.analyse import analyse
from dvfi.tracking.write import FOLDER_TAG, FORMAT_TAG, log_result


def log_analysis(
    model: Any,
    X_train: Any,
    y_train: Any,
    X_test: Any,
    y_test: Any,
    *,
    dataset: str | None = None,
    random_state: int | None = None,
    importance: str = "default",
    kinds: Mapping[str, str] | None = None,
    dayfirst: bool | None = None,
    n_jobs: int | None = None,
) -> dict[str, float]:
    """Value the columns, explain a fitted classifier, and log it all to the active MLflow run, under `dvfi/`.

    Args:
        model: A fitted classifier, pipeline or booster, or a function that returns probabilities.
        X_train, y_train, X_test, y_test: The rows as the model takes them.
        dataset: A name for the data. In a threshold study, runs with one name count as one dataset.
        random_state: Seeds the samples, the shuffles and the reference models. None is 0.
        importance: "default", "fast" or "thorough": how many rows and repeats the importances use.
        kinds: The kind of any column that would be misjudged, by name.
        dayfirst: Whether text such as 01/02/2024 starts with the day.
        n_jobs: Threads to use. None is every core.

    Returns:
        The metrics, under the keys that they were logged with.
    """
    if (run := mlflow.active_run()) is None:
        raise InputError("No MLflow run is active. Call dvfi.log_analysis inside `with mlflow.start_run():`.")
    result = analyse(
        model,
        (X_train, y_train),
        (X_test, y_test),
        dataset=dataset,
        random_state=random_state,
        importance=importance,
        kinds=kinds,
        dayfirst=dayfirst,
        n_jobs=n_jobs,
    )
    return log_into(run.info.run_id, result)


def log_into(run_id: str, result: Result) -> dict[str, float]:
    """A metric whose key is taken gets the folder's name before it.

    Parameters always do: MLflow would refuse the user's own `seed` if ours had come first.
    """
    client = MlflowClient()
    mlflow.flush_async_logging()
    run = client.get_run(run_id)
    folder = _free_folder(client, run_id, result)
    metrics = {f"{folder}.{key}" if key in run.data.metrics else key: value for key, value in result.metrics.items()}
    params = {f"{folder}.{key}": value for key, value in result.params.items()}
    tags = result.tags | {FOLDER_TAG: folder}
    ours = replace(
        result,
        metrics=metrics,
        params={key: value for key, value in params.items() if key not in run.data.params},
        tags={key: value for key, value in tags.items() if key not in run.data.tags},
    )
    log_result(client, run, ours, folder)
    client.set_tag(run_id, FORMAT_TAG, FORMAT, synchronous=True)
    return metrics


def _free_folder(client: MlflowClient, run_id: str, result: Result) -> str:
    """`dvfi`, or for a second analysis in the same run `dvfi-2`, and so on."""
    ours = {name.partition("/")[0] for name in result.files}
    folders = (f"dvfi-{number}".removesuffix("-1") for number in count(1))
    return next(
        folder
        for folder in folders
        if ours.isdisjoint(file.path.rpartition("/")[2] for file in client.list_artifacts(run_id, folder))
    )
