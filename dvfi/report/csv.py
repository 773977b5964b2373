"""The CSV files of a run."""

import pandas as pd

from dvfi.text import spreadsheet_text


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """The columns of `frame`, without its index. Numbers are exact, and no text runs as a spreadsheet's formula."""
    safe = frame.copy(deep=False)
    for place, dtype in enumerate(frame.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            safe.isetitem(place, pd.array([_cell(cell) for cell in frame.iloc[:, place]], dtype=object))
    # The writer quotes a cell only for the line breaks that are in its terminator, so that must hold both.
    return safe.rename(columns=_cell).to_csv(index=False, lineterminator="\r\n").encode()


def _cell(cell: object) -> object:
    return spreadsheet_text(cell) if isinstance(cell, str) else cell
