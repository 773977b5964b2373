"""What the user should know about how a column was read. No sentence quotes a cell."""

import numpy as np

from dvfi.data.cells import Mask
from dvfi.data.dates import look_like_dates
from dvfi.data.table import Kind
from dvfi.data.values import Cells, Form, Reading
from dvfi.text import one_line


def note_on(cells: Cells, reading: Reading) -> str | None:
    """A sentence on a reading that took a decision the user might not expect."""
    if reading.form in (Form.NUMBERS, Form.DATES, Form.HOURS):
        remark = _on_odd_cells(cells, reading.form) or _on_dates(cells, reading)
    else:
        remark = _on_text(cells, reading) if reading.form is Form.TEXT else None
    return remark and f"{title(cells.raw.name)} {remark}"


def title(name: str) -> str:
    return f'Column "{one_line(name)}"'


def cells_hold(cells: Cells, which: Mask) -> str:
    rows = cells.counts[which].sum()
    return "1 cell holds" if rows == 1 else f"{rows:,} cells hold"


def _on_odd_cells(cells: Cells, form: Form) -> str | None:
    remarks = []
    if (strays := cells.strays(cells.parsed(form))).any():
        remarks.append(f"{cells_hold(cells, strays)} something else, taken as missing")
    if form is Form.NUMBERS and (bounds := cells.numbers.bounds) is not None and bounds.any():
        remarks.append(f"{cells_hold(cells, bounds)} a limit (with < or >), taken as the value")
    return f"is read as {form}, but {', and '.join(remarks)}. --kind can make it a category." if remarks else None


def _on_dates(cells: Cells, reading: Reading) -> str | None:
    if reading.kind is Kind.NUMBER and look_like_dates(cells.raw.name, cells.floats):
        return "is read as numbers. If they are dates, say so with --kind."
    return cells.dates.caveat if reading.form is Form.DATES else None


def _on_text(cells: Cells, reading: Reading) -> str | None:
    if cells.may_be_measured:
        strays = cells.strays(cells.numbers.values)
        if strays.any() and (~np.isnan(cells.numbers.values)).sum() >= max(10, 2 * strays.sum()):
            return (
                f"is read as text, since {cells_hold(cells, strays)} something other than a number. "
                "If it is a measurement, name those values with --missing."
            )
    if reading.spellings:
        return "has words that differ only in letter case or punctuation, which count as one value."
    return None
