"""A catalogue: a CSV file with a line for each dataset, whose tables lie beside it."""

import csv
from collections.abc import Sequence
from pathlib import Path

from dvfi.data.options import DatasetSpec
from dvfi.data.table import Kind
from dvfi.errors import InputError

_REQUIRED = ("name", "target")
_EXTENSIONS = (".csv.gz", ".csv", ".tsv.gz", ".tsv", ".csv.bz2", ".tsv.bz2", ".parquet", ".xlsx", ".xls")


def read_catalog(path: Path | str) -> dict[str, DatasetSpec]:
    """The datasets by name, in the catalogue's order. Lists inside a cell are separated by `|`."""
    path = Path(path)
    specs: dict[str, DatasetSpec] = {}
    for number, line in _lines(path):
        where = f"Line {number} of {path.name}"
        if lacking := [key for key in _REQUIRED if not line.get(key)]:
            raise InputError(f"{where} has no {lacking[0]}. Every dataset needs a name and a target.")
        if line["name"] in specs:
            raise InputError(f'{where} repeats the name "{line["name"]}". Give each dataset its own.')
        specs[line["name"]] = _spec(line, _table_file(path, line["name"], where))
    if not specs:
        raise InputError(f"The catalogue {path.name} lists no dataset. Add a line with a name and a target.")
    return specs


def _lines(path: Path) -> list[tuple[int, dict[str, str]]]:
    """Each line's number and cells. They stay text, since `NA` is a marker that a line may declare."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            reader = csv.reader(file)
            rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader if "".join(row).strip()]
    except OSError as error:
        raise InputError(f"Cannot read the catalogue {path}: {error.strerror}. Check the path.") from None
    except (UnicodeDecodeError, csv.Error):
        raise InputError(f"The catalogue {path.name} is not CSV text. Save it as CSV, in UTF-8.") from None
    header: Sequence[str] = rows[0][1] if rows else ()
    if not set(_REQUIRED) <= set(header):
        raise InputError(f'{path.name} is not a catalogue. Its first line must have the columns "name" and "target".')
    for number, row in rows:
        if len(row) > len(header):
            raise InputError(f"Line {number} of {path.name} has more cells than the header. Separate lists with |.")
    return [(number, dict(zip(header, row, strict=False))) for number, row in rows[1:]]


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
