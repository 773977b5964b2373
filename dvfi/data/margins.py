"""Rows at the edge of a file that are not cases: units under the header, and totals at the foot."""

import re

import numpy as np

from dvfi.data.cells import present
from dvfi.data.raw import RawColumn, RawTable, is_text
from dvfi.data.values import Cells, Reading

_WORD = re.compile(r"[^\W\d]{2}")
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)


def margins(raw: RawTable) -> dict[int, str]:
    """The position of each such row, and a note that says it was left out."""
    found = {}
    if _starts_with_units(raw):
        found[0] = "Left out the first row, which holds units."
    if _ends_with_totals(raw):
        found[raw.n_rows - 1] = "Left out the last row, which holds totals."
    return found


def _starts_with_units(raw: RawTable) -> bool:
    """Whether the first row holds only words and signs, and only above columns of numbers or dates."""
    has_unit = False
    for column in raw:
        if not (cell := _text_at(column, 0)):
            continue
        if not is_text(column.cells) or re.search(r"\d\d|^\W?\d", cell):  # spares reading a long column
            return False
        cells, first = Cells(column, Reading()), column.codes[0]
        read = ~np.isnan(cells.numbers.values) | ~np.isnat(cells.dates.values)
        strays = present(cells.unmarked) & ~read
        if read[first] or not read.any() or cells.counts[strays].sum() > strays[first]:
            return False
        has_unit |= bool(strays[first])
    return has_unit


def _ends_with_totals(raw: RawTable) -> bool:
    """Whether the last row is the word "Total" and then only numbers, as a spreadsheet adds it."""
    worded = [column for column in raw if is_text(column.cells) and _WORD.search(_text_at(column, -1))]
    if len(worded) != 1 or not _TOTAL.fullmatch(_text_at(worded[0], -1)):
        return False
    return bool((worded[0].codes == worded[0].codes[-1]).sum() == 1)


def _text_at(column: RawColumn, row: int) -> str:
    cell = column.cells[int(column.codes[row])].as_py()
    return "" if cell is None else str(cell).strip()
