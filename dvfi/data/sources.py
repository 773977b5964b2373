"""Where a table comes from: a file, a built-in dataset, or OpenML."""

from dataclasses import replace
from pathlib import Path

lazy import pandas as pd
lazy from sklearn import datasets

from dvfi.data.formats import COMPRESSIONS
from dvfi.data.labelled import Labelled, label
from dvfi.data.options import DatasetSpec
from dvfi.data.raw import RawTable
from dvfi.data.read import from_frame, read_file
from dvfi.data.table import Kind
from dvfi.errors import InputError, did_you_mean
lazy from dvfi.data import hospital

BUILTINS = ("breast_cancer", "wine", "digits", "hospital")


def load(spec: DatasetSpec) -> Labelled:
    """The table that `spec` names, typed."""
    return label(*read_source(spec))


def read_source(spec: DatasetSpec) -> tuple[RawTable, DatasetSpec]:
    """The cells that `spec` names, and `spec` with the source's own target if it had none. OpenML uses the network."""
    if sum(source is not None for source in (spec.path, spec.builtin, spec.id)) != 1:
        raise InputError("A dataset needs one source. Set just one of path, builtin and id (for OpenML).")
    if spec.rows is not None and spec.builtin != "hospital":
        raise InputError("Only the synthetic hospital table takes rows. To use part of another table, set sample.")
    if spec.path is not None:
        return read_file(Path(spec.path), sheet=spec.sheet), spec
    if spec.id is not None:
        return _openml(spec.id, spec)
    frame, target = _builtin(spec)
    return from_frame(frame), replace(spec, target=spec.target or target)


def dataset_name(spec: DatasetSpec) -> str:
    """The name given, or else the source's."""
    if spec.name:
        return spec.name
    if spec.path is not None:
        return bare_name(Path(spec.path))
    return spec.builtin or ("table" if spec.id is None else f"openml_{spec.id}")


def bare_name(path: Path) -> str:
    """`visits.2024` for `visits.2024.csv.gz`."""
    return Path(path.stem).stem if path.suffix.lower() in COMPRESSIONS else path.stem


def is_synthetic(spec: DatasetSpec) -> bool:
    return spec.synthetic or spec.builtin == "hospital"


def _builtin(spec: DatasetSpec) -> tuple[pd.DataFrame, str]:
    if spec.builtin not in BUILTINS:
        raise InputError(f'No built-in dataset "{spec.builtin}". {did_you_mean(str(spec.builtin), BUILTINS)}')
    if spec.builtin == "hospital":
        return hospital.records(hospital.DEFAULT_ROWS if spec.rows is None else spec.rows).to_pandas(), hospital.TARGET

    bunch = getattr(datasets, f"load_{spec.builtin}")(as_frame=True)
    return bunch.frame.assign(target=bunch.target_names[bunch.target]), "target"


def _openml(data_id: int, spec: DatasetSpec) -> tuple[RawTable, DatasetSpec]:
    """OpenML names the target and the nominal columns, and the user's own options win over both."""
    try:
        bunch = datasets.fetch_openml(data_id=data_id, as_frame=True)
    except OSError as error:
        raise InputError(
            f"Could not fetch OpenML dataset {data_id} ({type(error).__name__}). Check the id and the connection."
        ) from None
    except ValueError:
        raise InputError(
            f"OpenML has no dense table with the id {data_id} that scikit-learn can read. Check the id on openml.org."
        ) from None
    nominal = dict.fromkeys(bunch.frame.select_dtypes("category"), Kind.CATEGORY.value)
    target = spec.target or (bunch.target_names[0] if len(bunch.target_names) == 1 else None)
    return from_frame(bunch.frame), replace(spec, target=target, kinds=nominal | spec.kinds)
