"""Write columns to a new workbook that holds a header and values, and nothing else."""

import datetime as dt
import math
import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

import xlsxwriter

from dvfi.data.cells import matches
from dvfi.data.raw import LARGEST_EXACT, RawColumn, spell
from dvfi.errors import InputError
from dvfi.text import one_line

_MAX_ROWS, _MAX_COLUMNS, _MAX_CHARACTERS = 1_048_575, 16_384, 32_767
_MAX_DIGITS = 15

# A value, and the number format that shows it as it was typed.
type Cell = tuple[Any, str | None]


class _ExactFloat(float):
    """XlsxWriter formats a number with 16 digits, and a float can need 17."""

    def __format__(self, spec: str) -> str:
        return spell(float(self))


def write_sheet(columns: Sequence[RawColumn], path: Path, *, from_text: bool) -> None:
    """Typed cells keep their type. `from_text` says that the source had no types, so plain numbers become numbers."""
    n_rows = len(columns[0].codes)
    if n_rows > _MAX_ROWS or len(columns) > _MAX_COLUMNS:
        raise InputError(f"A sheet holds {_MAX_ROWS:,} rows by {_MAX_COLUMNS:,} columns. Write .csv or .parquet.")
    cells = [_cells(column, from_text) for column in columns]

    with (
        path.open("wb") as file,
        xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True}) as workbook,
    ):
        sheet = workbook.add_worksheet()
        style = cache(lambda pattern: pattern and workbook.add_format({"num_format": pattern}))
        for position, column in enumerate(columns):
            _write(sheet, 0, position, (column.name, None), style)
        for row in range(n_rows):
            for position, column in enumerate(columns):
                _write(sheet, row + 1, position, cells[position][column.codes[row]], style)


def _write(sheet: Any, row: int, position: int, cell: Cell, style: Callable[[str | None], Any]) -> None:
    value, pattern = cell
    if not isinstance(value, str):
        sheet.write(row, position, value, style(pattern))
    elif value.startswith("<r>") and value.endswith("</r>"):  # `write_string` would take this for its own XML
        sheet.write_rich_string(row, position, value[0], value[1], value[2:])
    elif value:
        sheet.write_string(row, position, value)


def _cells(column: RawColumn, from_text: bool) -> list[Cell]:
    values = column.cells.to_pylist() if column.originals is None else column.originals.tolist()
    if any(isinstance(value, str) and len(value) > _MAX_CHARACTERS for value in values):
        raise InputError(
            f'Column "{one_line(column.name)}" has a cell of over {_MAX_CHARACTERS:,} characters, '
            "which a sheet cannot hold. Write .csv or .parquet."
        )
    if from_text and not matches(column.cells, rf"^0\d+$|^\d{{{_MAX_DIGITS + 1},}}$").any():
        return [_from_text(value) for value in values]
    return [_from_value(value) for value in values]


def _from_text(text: str) -> Cell:
    plain = re.fullmatch(r"(?:0|-?[1-9][0-9]*|-0(?=\.0*[1-9]))(?:\.([0-9]+))?", text)
    if not plain:
        return text, None
    decimals = len(plain[1] or "")
    if math.isinf(number := float(text)) or f"{number:.{decimals}f}" != text or abs(number) >= 10**_MAX_DIGITS:
        return text, None
    return _ExactFloat(number), "0." + "0" * decimals if decimals and text.endswith("0") else None


def _from_value(value: Any) -> Cell:
    match value:
        case None | bool() | str():
            return value, None
        case float() if math.isfinite(value):
            return _ExactFloat(value), None
        case float() if math.isnan(value):
            return None, None
        case int() if abs(value) <= LARGEST_EXACT:
            return value, None
        case Decimal():
            return _from_text(str(value))
        case dt.datetime() if value.tzinfo is None and value.year > 1900 and not value.microsecond % 1000:
            return value, "yyyy-mm-dd hh:mm:ss"
        case dt.date() if not isinstance(value, dt.datetime) and value.year > 1900:
            return value, "yyyy-mm-dd"
        case dt.time() if value.tzinfo is None:
            return value, "hh:mm:ss"
    return spell(value), None
