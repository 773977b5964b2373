"""Read runs back. Only whole ones count, and their files are data: Parquet, CSV and JSON."""

import io
import tempfile
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from mlflow.entities import Run, ViewType
from mlflow.exceptions import MlflowException
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository
from mlflow.store.artifact.local_artifact_repo import LocalArtifactRepository

from dvfi.analysis.evidence import Evidence
from dvfi.analysis.findings import Findings
from dvfi.errors import InputError, did_you_mean
from dvfi.job.files import FEATURES, LADDER, read_findings
from dvfi.job.result import FORMAT
from dvfi.threads import thread_map
from dvfi.tracking.parent import ROLE_TAG
from dvfi.tracking.store import Store, explained, open_store
from dvfi.tracking.write import FOLDER_TAG, FORMAT_TAG

_DOWNLOADS = 8
_SCORES = [f"{who}{name}" for who in ("", "majority_") for name in ("f1_weighted", "f1_macro", "log_loss")]


def finished_runs(store: Store, experiment_id: str) -> dict[str, str]:
    """The id of the latest whole, undeleted run with each key."""
    with explained(store.uri, "read"):
        runs = store.runs(experiment_id, tags={FORMAT_TAG: str(FORMAT)})
        return {run.data.tags.get("dvfi.key", ""): run.info.run_id for run in runs if run.info.status == "FINISHED"}


def load_findings(store: Store, run_id: str) -> Findings:
    with explained(store.uri, f"read the run {run_id} from"):
        return read_findings(partial(_artifact, store, store.client.get_run(run_id)))


def load_evidence(experiments: Sequence[str] = (), store: Store | None = None) -> Evidence:
    """The whole dvfi runs of the named experiments, or of all, with a count of the others."""
    store = store or open_store(create=False)
    left_out: Counter[str] = Counter()
    rows, features, ladders = [], [], []
    with explained(store.uri, "read"):
        runs = []
        for experiment_id in _experiment_ids(store, experiments):
            for run in store.runs(experiment_id, view=ViewType.ALL):
                if reason := _why_left_out(run):
                    left_out[reason] += ROLE_TAG not in run.data.tags
                else:
                    runs.append(run)
        for run, (table, ladder) in zip(runs, thread_map(partial(_tables, store), runs, _DOWNLOADS), strict=True):
            if table is None:
                left_out["unreadable"] += 1
                continue
            rows.append(_summary(run))
            features.append(table)
            ladders += [ladder] * (ladder is not None)
    return Evidence(pd.DataFrame(rows), _stacked(features), _stacked(ladders), dict(+left_out))


def _experiment_ids(store: Store, names: Sequence[str]) -> list[str]:
    known = {experiment.name: experiment for experiment in store.experiments(ViewType.ALL)}
    for name in names:
        if name not in known:
            raise InputError(f'No experiment "{name}" in {store.address}. {did_you_mean(name, known)}')
    return [known[name].experiment_id for name in dict.fromkeys(names or known)]


def _why_left_out(run: Run) -> str | None:
    tags = run.data.tags
    if run.info.lifecycle_stage != "active":
        return "deleted"
    if not any(key.startswith("dvfi.") for key in tags):
        return "foreign"
    if run.info.status != "FINISHED":
        return "failed" if run.info.status == "FAILED" else "unfinished"
    if FORMAT_TAG not in tags:
        return "foreign"
    if tags[FORMAT_TAG] != str(FORMAT):
        raise InputError(
            f"The run {run.info.run_id} has format {tags[FORMAT_TAG]}, and this dvfi reads format {FORMAT}. "
            "Upgrade dvfi, or leave its experiment out with --experiment."
        )
    return None


def _summary(run: Run) -> dict[str, Any]:
    tags, folder = run.data.tags, run.data.tags.get(FOLDER_TAG)

    def ours(values: dict[str, Any], key: str) -> Any:
        """In a user's run, a key that was taken is theirs, and ours has the folder's name before it."""
        return values.get(f"{folder}.{key}", values.get(key))

    return {
        "run_id": run.info.run_id,
        **{name: tags.get(f"dvfi.{name}") for name in ("dataset", "model", "fingerprint", "schema")},
        "synthetic": tags.get("dvfi.synthetic") == "true",
        "seed": _number(ours(run.data.params, "seed")),
        "train_rows": _number(ours(run.data.params, "rows.train")),
        **{name: _number(ours(run.data.metrics, name)) for name in _SCORES},
    }


def _number(value: Any) -> float:
    return float("nan" if value is None else value)


def _tables(store: Store, run: Run) -> tuple[pa.Table | None, pa.Table | None]:
    """The run's features and its ladder, or None for a file that it lacks."""
    tables = []
    for name, parse in ((FEATURES, _parse_parquet), (LADDER, _parse_csv)):
        try:
            table = parse(io.BytesIO(_artifact(store, run, name)))
        except (FileNotFoundError, pa.ArrowInvalid):
            tables.append(None)
        else:
            tables.append(table.append_column("run_id", pa.repeat(run.info.run_id, len(table))))
    return tables[0], tables[1]


def _parse_parquet(file: io.BytesIO) -> pa.Table:
    return pyarrow.parquet.ParquetFile(file).read(use_threads=False).replace_schema_metadata()


def _parse_csv(file: io.BytesIO) -> pa.Table:
    return pyarrow.csv.read_csv(file, pyarrow.csv.ReadOptions(use_threads=False))


def _stacked(tables: Sequence[pa.Table]) -> pd.DataFrame:
    return pa.concat_tables(tables, promote_options="permissive").to_pandas() if tables else pd.DataFrame()


def _artifact(store: Store, run: Run, name: str) -> bytes:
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
