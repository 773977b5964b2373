"""The dataset that a command line names, and the table options given beside it."""

from dataclasses import fields, replace
from pathlib import Path
from typing import Any

lazy import yaml

from dvfi.data.options import DatasetSpec, TableOptions
from dvfi.data.sources import bare_name
from dvfi.errors import InputError
lazy from dvfi.study.schema import checked


def is_yaml(table: str) -> bool:
    return Path(table).suffix.lower() in (".yaml", ".yml")


def read_yaml(path: str) -> dict[str, Any]:
    """Plain YAML. It does not pass through Hydra, so a column may be called `${anything}`."""
    try:
        content = yaml.safe_load(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except yaml.YAMLError as error:
        line = f" near line {error.problem_mark.line + 1}" if getattr(error, "problem_mark", None) else ""
        raise InputError(f"{path} is not valid YAML{line}. Check its indents and quotes.") from None
    if not isinstance(content, dict):
        raise InputError(f"{path} holds no settings. Give it lines such as `path: visits.csv` and `target: outcome`.")
    return content


def table_spec(table: str) -> DatasetSpec:
    """A data file, or a dataset YAML, whose `path` is relative to its own folder."""
    if not is_yaml(table):
        return DatasetSpec(path=table)
    spec = checked(DatasetSpec, read_yaml(table), f"in {table}")
    path = spec.path and str(Path(table).parent / Path(spec.path).expanduser())
    return replace(spec, path=path, name=spec.name or bare_name(Path(table)))


def with_options(spec: DatasetSpec, options: TableOptions) -> DatasetSpec:
    """Options from the command line win over the dataset's own, and add to its lists."""
    changes: dict[str, Any] = {}
    for field in fields(options):
        own, given = getattr(spec, field.name), getattr(options, field.name)
        if isinstance(given, list):
            changes[field.name] = [*own, *given]
        elif isinstance(given, dict):
            changes[field.name] = own | given
        elif given is not None:
            changes[field.name] = given
    return replace(spec, **changes)
