"""Hydra composes a configuration for each point of a sweep."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields, replace
from functools import cache
from itertools import product
from math import prod
from pathlib import Path
from typing import Annotated, Any

import hydra
import yaml
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob, Override, Quote, QuotedString
from hydra.errors import HydraException
from omegaconf import OmegaConf
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException
from pydantic import Field, NonNegativeFloat, PositiveFloat

from dvfi.data.catalog import read_catalog
from dvfi.data.options import DatasetSpec, TableOptions
from dvfi.data.sources import dataset_name
from dvfi.errors import InputError, did_you_mean
from dvfi.job.settings import Settings
from dvfi.study.schema import checked
from dvfi.study.sources import is_yaml, read_yaml, table_spec, with_options

GROUPS = ("dataset", "model", "scaler", "importance", "experiment")
MODELS = ("xgb", "rf", "mlp", "lr", "nb")  # the slowest first, so that the workers finish together
MOST_RUNS = 100_000

_PACKAGE = Path(__file__).parent.parent
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"  # in a wheel, or a checkout


@dataclass(frozen=True)
class Execution:
    """Where and how long jobs run. Nothing here changes a result."""

    n_jobs: Annotated[int, Field(ge=-1024, le=1024)]
    scheduler: str | None
    timeout: PositiveFloat
    store_patience: NonNegativeFloat


@dataclass(frozen=True)
class Sweep:
    runs: list[Settings]
    execution: Execution


def compose_sweep(
    overrides: Sequence[str] = (),
    *,
    table: str | None = None,
    options: TableOptions | None = None,
    catalog: str | None = None,
    config_dir: str | None = None,
) -> Sweep:
    """Every run that a command line asks for, checked. `table` may also be the `config.yaml` of a run to repeat."""
    repeated = read_yaml(table) if table and is_yaml(table) else {}
    if "model" not in repeated:
        repeated = {}
    given = _given_datasets(None if repeated else table, catalog)
    choices = _choices(config_dir)
    choices["dataset"] = list(given) or choices["dataset"]

    with _hydra(config_dir):
        axes = {"dataset": [f"dataset={name}" for name in given]} if given else {}
        parsed = [_parse(override) for override in overrides]
        axes |= {override.key_or_group: _axis(override, choices) for override in parsed}
        if repeated and (swept := set(axes) - {field.name for field in fields(Execution)}):
            raise InputError(f'{table} fixes "{min(swept)}". Edit the file, or leave that override out.')
        if not (repeated or "model" in axes or _sets_model(axes, config_dir)):
            axes["model"] = [f"model={name}" for name in MODELS]
        if (size := prod(map(len, axes.values()))) > MOST_RUNS:
            raise InputError(f"The sweep has {size:,} runs, and the limit is {MOST_RUNS:,}. Sweep over fewer values.")
        compose = cache(lambda point: _compose(point, config_dir))
        points = [_point(point, given, compose) | repeated for point in product(*axes.values())]

    execution = {field.name: points[0][field.name] for field in fields(Execution)}
    runs = [checked(Settings, {key: point[key] for key in point if key not in execution}) for point in points]
    return Sweep([_named(run, options or TableOptions()) for run in runs], checked(Execution, execution))


def packaged(group: str, name: str) -> dict[str, Any]:
    """One of dvfi's own option files."""
    _check_choice(group, name, _choices(None)[group])
    return read_yaml(str(CONF / group / f"{name}.yaml"))


def _given_datasets(table: str | None, catalog: str | None) -> dict[str, DatasetSpec]:
    """Datasets that take the place of the group's files. Their paths and column names stay out of Hydra's grammar."""
    if table and catalog:
        raise InputError("Give either a table or --catalog, not both.")
    if table:
        spec = table_spec(table)
        return {dataset_name(spec): spec}
    return read_catalog(catalog) if catalog else {}


def _choices(config_dir: str | None) -> dict[str, list[str]]:
    if config_dir and not Path(config_dir).is_dir():
        raise InputError(f"There is no folder {config_dir}. Check --config-dir.")
    choices = {}
    for group in GROUPS:
        ours, theirs = (
            sorted(file.stem for file in Path(folder, group).glob("*.yaml")) if folder else []
            for folder in (CONF, config_dir)
        )
        if clash := set(ours) & set(theirs):  # Hydra would use ours, in silence
            raise InputError(f"dvfi has its own {group}/{min(clash)}.yaml. Rename the one in {config_dir}.")
        choices[group] = ours + theirs
    return choices


def _parse(override: str) -> Override:
    try:
        return OverridesParser.create().parse_override(override)
    except HydraException:
        raise InputError(
            f'Cannot read the override "{override}". Write KEY=VALUE or KEY=A,B, with quotes around other characters.'
        ) from None


def _axis(override: Override, choices: Mapping[str, list[str]]) -> list[str]:
    """The override once for each value that it sweeps over."""
    key, value = override.key_or_group, override.value()
    if override.is_delete():
        return [str(override.input_line)]
    if key in ("target", "group", "drop", "keep", "sheet"):
        raise InputError(f'"{key}" is an option, not an override. Write --{key} {override.get_value_string()}.')
    if key.startswith("hydra") or override.is_interval_sweep() or (isinstance(value, Glob) and key not in GROUPS):
        raise InputError(f'dvfi has no use for "{override.input_line}". Sweep with A,B or range(), or glob() a group.')
    if isinstance(value, Glob):
        values = value.filter(choices[key])
    elif override.is_sweep_override():
        values = list(override.sweep_string_iterator())
    else:
        values = [override.get_value_element_as_str()]
    if not values:
        raise InputError(f'"{override.input_line}" matches nothing. Widen it.')
    if key not in GROUPS:
        return [f"++{key}={value}" for value in values]  # the schema, not Hydra, refuses an unknown setting
    values = [value.strip("'\"") for value in values]
    for name in values:
        _check_choice(key, name, choices[key])
    return [f"{key}={name}" for name in values]


def _check_choice(group: str, name: str, choices: Sequence[str]) -> None:
    if name not in choices:
        raise InputError(f'There is no {group} "{name}". {did_you_mean(name, choices)}')


def _sets_model(axes: Mapping[str, list[str]], config_dir: str | None) -> bool:
    """Whether the chosen experiment presets pick a model of their own."""
    presets = [Path(config_dir or CONF, f"{choice.replace('=', '/')}.yaml") for choice in axes.get("experiment", [])]
    return bool(presets) and all(
        preset.exists() and any("override /model" in entry for entry in read_yaml(str(preset)).get("defaults", []))
        for preset in presets
    )


def _point(overrides: tuple[str, ...], given: Mapping[str, DatasetSpec], compose: Any) -> dict[str, Any]:
    if not given:
        return dict(compose(overrides))
    choice, *others = overrides
    config = compose(("~dataset", *others))
    return config | {"dataset": asdict(given[choice.removeprefix("dataset=")]) | config.get("dataset", {})}


def _compose(overrides: Sequence[str], config_dir: str | None) -> Any:
    if config_dir:
        folder = QuotedString(f"file://{Path(config_dir).resolve()}", Quote.single).with_quotes()
        overrides = [*overrides, f"hydra.searchpath=[{folder}]"]
    return OmegaConf.to_container(hydra.compose("config", list(overrides)), resolve=True, throw_on_missing=True)


@contextmanager
def _hydra(config_dir: str | None) -> Iterator[None]:
    try:
        with hydra.initialize_config_dir(str(CONF), version_base="1.3"):
            yield
    except MissingMandatoryValue as error:
        raise InputError(f'The setting "{error.full_key}" has no value. Add {error.full_key}=VALUE.') from None
    except (HydraException, OmegaConfBaseException, yaml.YAMLError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        where = f" and the files in {config_dir}" if config_dir else ""
        raise InputError(f"Cannot compose the configuration: {cause}. Check the overrides{where}.") from None


def _named(run: Settings, options: TableOptions) -> Settings:
    return replace(run, dataset=with_options(replace(run.dataset, name=dataset_name(run.dataset)), options))
