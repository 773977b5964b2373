"""Read runs back. Only whole ones count, and their files are data: Parquet, CSV and JSON."""

import tempfile
from functools import partial
from pathlib import Path

from mlflow.entities import Run
from mlflow.exceptions import MlflowException
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository
from mlflow.store.artifact.local_artifact_repo import LocalArtifactRepository

from dvfi.analysis.findings import Findings
from dvfi.job.files import read_findings
from dvfi.job.result import FORMAT
from dvfi.tracking.store import Store, explained
from dvfi.tracking.write import FOLDER_TAG, FORMAT_TAG


def finished_runs(store: Store, experiment_id: str) -> dict[str, str]:
    """The id of the latest whole, undeleted run with each key."""
    with explained(store.uri, "read"):
        runs = store.runs(experiment_id, tags={FORMAT_TAG: str(FORMAT)})
        return {run.data.tags.get("dvfi.key", ""): run.info.run_id for run in runs if run.info.status == "FINISHED"}


def load_findings(store: Store, run_id: str) -> Findings:
    with explained(store.uri, f"read the run {run_id} from"):
        return read_findings(partial(read_artifact, store, store.client.get_run(run_id)))


def read_artifact(store: Store, run: Run, name: str) -> bytes:
    folder = run.data.tags.get(FOLDER_TAG)
    path = f"{folder}/{name}" if folder else name
    repository = get_artifact_repository(run.info.artifact_uri, store.uri)
    if isinstance(repository, LocalArtifactRepository):
        return Path(repository.artifact_dir, path).read_bytes()
    with tempfile.TemporaryDirectory() as directory:
        try:
            return Path(repository.download_artifacts(path, directory)).read_bytes()
        except MlflowException:
            # A file that is missing must not be confused with a store that is down.
            if path in [file.path for file in repository.list_artifacts(folder)]:
                raise
            raise FileNotFoundError(path) from None
