"""The largest table that dvfi takes."""

from dvfi.errors import InputError

MAX_ROWS = 10_000_000
MAX_COLUMNS = 20_000
MAX_CLASSES = 1_000
MAX_TEXT_BYTES = 4 * 10**9


def check_size(source: str, *, rows: int = 0, columns: int = 0) -> None:
    """Refuse a table with too many rows or columns."""
    if rows > MAX_ROWS:
        raise InputError(f"{source} has {rows:,} rows, and the limit is {MAX_ROWS:,}. Give a sample of them.")
    if columns > MAX_COLUMNS:
        raise InputError(f"{source} has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. Give fewer at a time.")
