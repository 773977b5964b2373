"""Store a result. Storing it twice is harmless, so a write that broke off can simply be repeated."""

import json
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from mlflow import MlflowClient
from mlflow.entities import Dataset, DatasetInput, InputTag, Metric, Param, Run, RunTag, ViewType
from mlflow.utils.mlflow_tags import (
    MLFLOW_DATASET_CONTEXT,
    MLFLOW_LOGGED_ARTIFACTS,
    MLFLOW_PARENT_RUN_ID,
    MLFLOW_RUN_NOTE,
)
from mlflow.utils.validation import MAX_PARAM_VAL_LENGTH, MAX_TAG_VAL_LENGTH
lazy from mlflow import pyfunc

import dvfi
from dvfi.job.files import UI_TABLE
from dvfi.job.predictor import MODEL_FILE
from dvfi.job.result import FORMAT, Input, Result
from dvfi.text import one_line
from dvfi.tracking.store import Store, explained

FORMAT_TAG = "dvfi.format"
FOLDER_TAG = "dvfi.folder"  # where in a user's own run our artifacts are
TOKEN_TAG = "dvfi.token"


def store_run(store: Store, experiment_id: str, parent: Run, result: Result) -> str:
    """Make `result` a child run of `parent`, or complete the run that an earlier attempt began. Returns its id."""
    client = store.client
    with explained(store.uri, "write to"):
        run = next(store.runs(experiment_id, tags={TOKEN_TAG: result.token}, view=ViewType.ACTIVE_ONLY), None)
        if run is None:
            inherited = {key: value for key, value in parent.data.tags.items() if key.startswith(_INHERITED)}
            tags = inherited | {TOKEN_TAG: result.token, MLFLOW_PARENT_RUN_ID: parent.info.run_id}
            run = client.create_run(experiment_id, int(1000 * result.started), tags, result.name)
        log_result(client, run, result)
        if not result.failure:
            client.set_tag(run.info.run_id, FORMAT_TAG, FORMAT)
        client.set_terminated(run.info.run_id, "FAILED" if result.failure else "FINISHED")
    return str(run.info.run_id)


_INHERITED = ("mlflow.user", "mlflow.source.")


def log_result(client: MlflowClient, run: Run, result: Result, folder: str | None = None) -> None:
    """Everything but the format tag and the status, which say that the rest is there."""
    run_id, timestamp = run.info.run_id, int(1000 * result.started)
    tags = result.tags | ({MLFLOW_RUN_NOTE: result.description} if result.description else {})
    if UI_TABLE in result.files:
        tags[MLFLOW_LOGGED_ARTIFACTS] = _with_table(run, f"{folder}/{UI_TABLE}" if folder else UI_TABLE)
    client.log_batch(
        run_id,
        metrics=[Metric(key, value, timestamp, step=0) for key, value in result.metrics.items()],
        params=[Param(key, value[:MAX_PARAM_VAL_LENGTH]) for key, value in result.params.items()],
        tags=[RunTag(key, value[:MAX_TAG_VAL_LENGTH]) for key, value in tags.items()],
        synchronous=True,
    )
    if result.input:
        client.log_inputs(run_id, [_dataset_input(result.input)])
    log_files(client, run_id, result.files, folder)


def log_files(client: MlflowClient, run_id: str, files: Mapping[str, bytes], folder: str | None = None) -> None:
    with tempfile.TemporaryDirectory() as directory:
        root = Path(directory, "files")
        root.mkdir()
        for name, content in files.items():
            path = Path(directory, name) if name == MODEL_FILE else root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            if name == MODEL_FILE:
                _save_model(path, root / "model")
        client.log_artifacts(run_id, str(root), folder)


def _save_model(predictor: Path, target: Path) -> None:
    # Naming the requirements saves the ten seconds that MLflow takes to infer them.
    requirements = [f"dvfi=={dvfi.__version__}"]
    pyfunc.save_model(
        target, loader_module="dvfi.job.predictor", data_path=str(predictor), pip_requirements=requirements
    )


def _with_table(run: Run, path: str) -> str:
    """The tag in which `log_table` lists a run's tables. That call itself would append rows when repeated."""
    listed: Iterable[dict[str, str]] = json.loads(run.data.tags.get(MLFLOW_LOGGED_ARTIFACTS, "[]"))
    return json.dumps([*(entry for entry in listed if entry["path"] != path), {"path": path, "type": "table"}])


def _dataset_input(source: Input) -> DatasetInput:
    types = {"number": "double", "date": "datetime"}
    columns = [
        {"name": name, "type": types.get(kind, "string"), "required": False} for name, kind in source.kinds.items()
    ]
    schema = json.dumps({"mlflow_colspec": columns})
    dataset = Dataset(
        name=one_line(source.name, 200),
        digest=source.digest[:32],
        source_type="local",
        source=json.dumps({"uri": source.source}),
        schema=schema if len(schema) < 60_000 else None,  # some stores hold no more
        profile=json.dumps({"num_rows": source.rows, "num_elements": source.rows * len(columns)}),
    )
    return DatasetInput(dataset, [InputTag(MLFLOW_DATASET_CONTEXT, "training")])
