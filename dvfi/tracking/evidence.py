"""Read every whole run of a store, across experiments, as evidence for thresholds."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from mlflow.entities import Run, ViewType

from dvfi.analysis.evidence import FEATURE_COLUMNS, LADDER_COLUMNS, NEEDED_COLUMNS, SCORES, Evidence
from dvfi.errors import InputError, did_you_mean
from dvfi.job.files import FEATURES, LADDER
from dvfi.job.result import FORMAT
from dvfi.threads import thread_map
from dvfi.tracking.parent import ROLE_TAG
from dvfi.tracking.read import read_artifact
from dvfi.tracking.store import Store, explained, open_store
from dvfi.tracking.write import FOLDER_TAG, FORMAT_TAG

_DOWNLOADS = 8
_LADDER_TYPES = pyarrow.csv.ConvertOptions(
    column_types=dict.fromkeys(LADDER_COLUMNS, pa.float64()) | {"ladder": pa.string()}, include_columns=LADDER_COLUMNS
)


def load_evidence(experiments: Sequence[str] = (), store: Store | None = None) -> Evidence:
    """The whole dvfi runs of the named experiments, or of all, with a count of the others."""
    store = store or open_store(create=False)
    left_out: Counter[str] = Counter()
    with explained(store.uri, "read"):
        # The runs come a page at a time, so one page's files are read while the store finds the next.
        runs = _whole_runs(store, experiments, left_out)
        read = thread_map(lambda run: (_summary(run), _tables(store, run)), runs, _DOWNLOADS)
        left_out += Counter(unreadable=sum(not tables for _, tables in read))
        return Evidence(
            runs=pd.DataFrame([summary for summary, tables in read if tables]),
            features=_stacked([tables[FEATURES] for _, tables in read if tables]),
            ladders=_stacked([tables[LADDER] for _, tables in read if LADDER in tables]),
            left_out=dict(left_out),
        )


def _whole_runs(store: Store, experiments: Sequence[str], left_out: Counter[str]) -> Iterator[Run]:
    """The others are counted in `left_out`."""
    for experiment_id in _experiment_ids(store, experiments):
        for run in store.runs(experiment_id, view=ViewType.ALL):
            if _is_a_command(run):
                continue
            if reason := _why_left_out(run):
                left_out[reason] += 1
            else:
                yield run


def _experiment_ids(store: Store, names: Sequence[str]) -> list[str]:
    known = {experiment.name: experiment for experiment in store.experiments(ViewType.ALL)}
    for name in names:
        if name not in known:
            raise InputError(f'No experiment "{name}" in {store.address}. {did_you_mean(name, known)}')
    return [known[name].experiment_id for name in dict.fromkeys(names or known)]


def _is_a_command(run: Run) -> bool:
    """Whether it stands for a study or an analysis, as does the run that `mlflow run` has made for this one."""
    return ROLE_TAG in run.data.tags or run.info.run_id == os.environ.get("MLFLOW_RUN_ID")


def _why_left_out(run: Run) -> str | None:
    tags = run.data.tags
    if run.info.lifecycle_stage != "active":
        return "deleted"
    if not any(key.startswith("dvfi.") for key in tags):
        return "foreign"
    if run.info.status != "FINISHED":
        return "failed" if run.info.status == "FAILED" else "unfinished"
    if not {FORMAT_TAG, "dvfi.dataset"} <= tags.keys():
        return "foreign"
    if tags[FORMAT_TAG] != str(FORMAT):
        raise InputError(
            f"The run {run.info.run_id} has format {tags[FORMAT_TAG]}, and this dvfi reads format {FORMAT}. "
            "Upgrade dvfi, or name only the other experiments with --experiment."
        )
    return None


def _summary(run: Run) -> dict[str, Any]:
    tags, folder = run.data.tags, run.data.tags.get(FOLDER_TAG)

    def ours(values: dict[str, Any], key: str) -> float:
        """In a user's run, a key that was taken is theirs, and ours has the folder's name before it."""
        return float(values.get(f"{folder}.{key}", values.get(key, "nan")))

    return {
        "run_id": run.info.run_id,
        **{name: tags.get(f"dvfi.{name}") for name in ("dataset", "model", "fingerprint", "schema")},
        "synthetic": tags.get("dvfi.synthetic") == "true",
        "train_rows": ours(run.data.params, "rows.train"),
        "skill": ours(run.data.metrics, "skill"),
        **{who + name: ours(run.data.metrics, who + name) for who in ("", "majority_") for name in SCORES},
    }


def _tables(store: Store, run: Run) -> dict[str, pa.Table]:
    """The run's features, and its ladder if it has one. Nothing, if a file is lost or damaged."""
    tables = {}
    for name, parse in ((FEATURES, _parse_features), (LADDER, _parse_ladder)):
        try:
            table = parse(pa.BufferReader(read_artifact(store, run, name)))
        except FileNotFoundError:
            break
        if table is None:
            return {}
        tables[name] = table.append_column("run_id", pa.repeat(run.info.run_id, len(table)))
    return tables


def _parse_features(file: pa.BufferReader) -> pa.Table | None:
    try:
        parquet = pyarrow.parquet.ParquetFile(file)
        wanted = [name for name in parquet.schema.names if name in FEATURE_COLUMNS]
        table = parquet.read(wanted, use_threads=False).replace_schema_metadata()
    except pa.ArrowException, OSError:
        return None
    return table if len(table) and NEEDED_COLUMNS.issubset(wanted) else None


def _parse_ladder(file: pa.BufferReader) -> pa.Table | None:
    try:
        return pyarrow.csv.read_csv(file, pyarrow.csv.ReadOptions(use_threads=False), convert_options=_LADDER_TYPES)
    except pa.ArrowException:
        return None


def _stacked(tables: Sequence[pa.Table]) -> pd.DataFrame:
    return pa.concat_tables(tables, promote_options="permissive").to_pandas() if tables else pd.DataFrame()
