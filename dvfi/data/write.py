"""Write some of a table's columns to a new file, with every row there and every cell as it was typed."""

import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
lazy import pyarrow.parquet

from dvfi.data.cells import blank_out, matches
from dvfi.data.formats import PARQUET, extension, open_bytes
from dvfi.data.raw import RawColumn, RawTable
from dvfi.errors import InputError
lazy from dvfi.data.sheet import write_sheet

_CELLS_A_BATCH = 2_000_000


def check_output(source: Path | None, path: Path) -> None:
    """Refuse a path that cannot take the output, so that a command can say so before it starts work."""
    if extension(path) not in (".csv", ".tsv") and path.suffix.lower() not in (".xlsx", *PARQUET):
        raise InputError(f"Cannot tell a format from the name {path.name}. End it in .csv, .tsv, .xlsx or .parquet.")
    if not path.parent.is_dir():
        raise InputError(f"No folder {path.parent} to write into. Create it, or choose another.")
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a file. Choose another name for the output.")
    if source is not None and source.exists() and path.exists() and path.samefile(source):
        raise InputError(f"{path} is the input, which is never overwritten. Choose another name for the output.")


def write_columns(raw: RawTable, names: Iterable[str], path: Path) -> None:
    """Write the named columns, in the table's order and the format of the extension. The file appears whole."""
    check_output(raw.path, path)
    wanted = set(names)
    columns = [column for column in raw if column.name in wanted]
    try:
        with tempfile.TemporaryDirectory(prefix=".dvfi-", dir=path.parent) as folder:
            draft = Path(folder, path.name)
            if path.suffix.lower() == ".xlsx":
                write_sheet(columns, draft, from_text=raw.separator is not None)
            elif path.suffix.lower() in PARQUET:
                _write_parquet(columns, draft)
            else:
                _write_delimited(columns, draft, _separator(raw, path))
            if path.exists():
                draft.chmod(path.stat().st_mode)
            draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place for it.") from None


def _separator(raw: RawTable, path: Path) -> str:
    if extension(path) == ".tsv":
        return "\t"
    return "," if raw.separator is None or raw.separator == "\t" else raw.separator


def _write_parquet(columns: Sequence[RawColumn], path: Path) -> None:
    arrays = [_typed_cells(column).take(column.codes) for column in columns]
    pyarrow.parquet.write_table(pa.table(arrays, names=[column.name for column in columns]), path)


def _typed_cells(column: RawColumn) -> pa.Array:
    """The cells in their own type if they share one, and otherwise as text."""
    if column.originals is not None and len(set(map(type, column.originals)) - {type(None)}) == 1:
        return pa.array(column.originals)
    return blank_out(column.cells, matches(column.cells, "^$")) if column.cells.type == pa.string() else column.cells


def _write_delimited(columns: Sequence[RawColumn], path: Path, separator: str) -> None:
    """Arrow's writer quotes all text, so the distinct cells are quoted here, where they need it, and then joined."""
    # In a lone column, an empty cell with no quotes would be an empty line, which readers skip.
    needs_quotes = f'[{separator}"\r\n]' + ("|^$" if len(columns) == 1 else "")

    def quoted(text: pa.Array) -> pa.Array:
        text = text.fill_null("")
        wrapped = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
        return pc.if_else(matches(text, needs_quotes), wrapped, text)

    cells = [quoted(column.text()) for column in columns]
    step = max(1, _CELLS_A_BATCH // len(columns))
    with open_bytes(path, "w") as stream:
        stream.write(f"{separator.join(quoted(pa.array(column.name for column in columns)).to_pylist())}\n".encode())
        for start in range(0, len(columns[0].codes), step):
            batch = [text.take(column.codes[start : start + step]) for text, column in zip(cells, columns, strict=True)]
            lines = pc.binary_join_element_wise(*batch, separator).to_pylist()
            stream.write("\n".join([*lines, ""]).encode())
