"""A catalogue: a table with a line for each dataset, whose files lie beside it."""

from pathlib import Path

from dvfi.data.options import DatasetSpec
from dvfi.data.read import read_file
from dvfi.data.table import Kind
from dvfi.errors import InputError

_EXTENSIONS = (".csv.gz", ".csv", ".tsv.gz", ".tsv", ".csv.bz2", ".tsv.bz2", ".parquet", ".xlsx", ".xls")


def read_catalog(path: Path | str) -> dict[str, DatasetSpec]:
    """The datasets by name, in the catalogue's order. Lists inside a cell are separated by `|`."""
    path = Path(path)
    raw = read_file(path)
    if not {"name", "target"} <= set(raw.names):
        raise InputError(f'{path.name} is not a catalogue. Its header must have the columns "name" and "target".')
    columns = [column.text().fill_null("").take(column.codes).to_pylist() for column in raw]
    specs: dict[str, DatasetSpec] = {}
    for number, row in enumerate(zip(*columns, strict=True), start=1):
        line, where = dict(zip(raw.names, map(str.strip, row), strict=True)), f"Entry {number} of {path.name}"
        if not (line["name"] and line["target"]):
            raise InputError(f"{where} lacks a name or a target. Every dataset needs both.")
        if line["name"] in specs:
            raise InputError(f'{where} repeats the name "{line["name"]}". Give each dataset its own.')
        specs[line["name"]] = _spec(line, _table_file(path, line["name"], where))
    return specs


def _table_file(catalog: Path, name: str, where: str) -> Path:
    for extension in _EXTENSIONS:
        if (file := catalog.parent / f"{name}{extension}").is_file():
            return file.absolute()
    raise InputError(f'{where} names "{name}", but no {name}.csv.gz, .csv, .parquet or .xlsx is beside it. Add one.')


def _spec(line: dict[str, str], file: Path) -> DatasetSpec:
    def items(key: str) -> list[str]:
        return [item.strip() for item in line.get(key, "").split("|") if item.strip()]

    leaks = items("leak_columns")
    kinds = dict.fromkeys(items("date_columns"), Kind.DATE) | dict.fromkeys(items("id_columns"), Kind.IDENTIFIER)
    return DatasetSpec(
        name=line["name"],
        path=str(file),
        target=line["target"],
        group=line.get("group_column") or None,
        drop=leaks,
        kinds={name: kind.value for name, kind in kinds.items() if name not in leaks},
        missing=items("missing_markers"),
    )
