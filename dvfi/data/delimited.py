"""CSV and TSV files. Arrow parses them; the standard library reads their head, and finds the line of a fault."""

import codecs
import csv
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
lazy import clevercsv
lazy from bs4.dammit import UnicodeDammit

from dvfi.data import limits
from dvfi.data.formats import extension, open_bytes
from dvfi.data.header import HEAD_ROWS, find_header
from dvfi.data.raw import RawColumn, RawTable
from dvfi.errors import InputError
from dvfi.text import counted
from dvfi.threads import thread_map

SEPARATORS = ",;\t|"
_BLOCK_BYTES = 4 << 20
_SNIFFED_CHARACTERS = 8_000


def read_delimited(path: Path) -> RawTable:
    """Every cell as text, under the names in the header."""
    data = _as_utf8(_read_bytes(path))
    if data.startswith((b"PK\x03\x04", b"PAR1", b"\x1f\x8b")) or data.count(b"\0", 0, 1000) > len(data[:1000]) / 4:
        raise InputError(f"{path.name} is not text. Give it the extension of its format, or save it as UTF-8 CSV.")
    separator = _separator(data, "\t" if extension(path) == ".tsv" else ",")

    with _cells_of_any_length():
        if _has_spaces_before_quotes(data, separator):
            data = re.sub(b'(?<=[%b]) +(?=")' % separator.encode(), b"", data)
        names, header_lines = _header(data, separator, path)
        limits.check_size(path.name, columns=len(names))
        start = sum(len(line.encode()) for line in islice(_lines(data), header_lines))
        try:
            columns = _parse(data, start, separator, names)
        except pa.ArrowInvalid:
            _check_rows(data, separator, header_lines, len(names), path)
            raise InputError(f"{path.name} cannot be read as a table. Export it again as CSV.") from None
        if _may_have_an_open_quote(data, columns):
            _check_rows(data, separator, header_lines, len(names), path)
    return RawTable(columns, len(columns[0].codes), path.name, path, separator)


def _read_bytes(path: Path) -> bytes:
    content = io.BytesIO()
    with path.open("rb"):  # so that the only OSError below is a decompressor's
        try:
            with open_bytes(path, "r") as stream:
                while content.tell() <= limits.MAX_TEXT_BYTES and (block := stream.read(1 << 20)):
                    content.write(block)
        except EOFError, OSError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile:
            raise InputError(
                f"{path.name} cannot be unpacked: it is truncated, damaged or locked. Copy or export it again."
            ) from None
    if content.tell() > limits.MAX_TEXT_BYTES:
        raise InputError(
            f"{path.name} is over the limit of {limits.MAX_TEXT_BYTES / 1e9:g} GB of text. Give a sample, or Parquet."
        )
    return content.getvalue()


def _as_utf8(data: bytes) -> bytes:
    data = data.removeprefix(codecs.BOM_UTF8)
    if data.isascii():  # nothing to decode, and the import takes longer than reading most files
        return data
    return (UnicodeDammit(data, user_encodings=["utf-8", "cp1252", "latin-1"]).unicode_markup or "").encode()


def _lines(data: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")


@contextmanager
def _cells_of_any_length() -> Iterator[None]:
    usual = csv.field_size_limit(2**31 - 1)
    try:
        yield
    finally:
        csv.field_size_limit(usual)


def _separator(data: bytes, default: str) -> str:
    lines = [line[:_SNIFFED_CHARACTERS] for line in islice(_lines(data), HEAD_ROWS) if line.strip()]
    unquoted = re.sub(r'"[^"]*"', "", "".join(lines)).splitlines()
    candidates = [mark for mark in SEPARATORS if sum(mark in line for line in unquoted) >= len(unquoted) / 2]
    if not lines or not candidates:
        return default
    if len(candidates) == 1:
        return candidates[0]
    if all(";" in line for line in unquoted):  # commas in its names and numbers can line up just as well
        return ";"
    sample = "\n".join(line.rstrip("\r\n")[: _SNIFFED_CHARACTERS // 20] for line in lines)
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=candidates)
    return dialect.delimiter if dialect and dialect.delimiter else default


def _has_spaces_before_quotes(data: bytes, separator: str) -> bool:
    """Whether rows are written `1, "a, b"`: Arrow sees a quote only straight after the separator."""
    head = islice(csv.reader(_lines(data), delimiter=separator), HEAD_ROWS)
    return any(re.match(r' +"', cell) for row in head for cell in row[1:])


def _header(data: bytes, separator: str, path: Path) -> tuple[list[str], int]:
    """The names, and the number of the line on which they end."""
    reader = csv.reader(_lines(data), delimiter=separator)
    head = [(row, reader.line_num) for row in islice(reader, HEAD_ROWS)]
    if (place := find_header([row for row, _ in head])) is None:
        raise InputError(f"{path.name} is empty. Export it again.")
    names, line = head[place]
    if line > (head[place - 1][1] if place else 0) + 1:
        _check_rows(data, separator, line, len(names), path)
    return [name.strip() for name in names], line


def _is_blank(line: str, separator: str) -> bool:
    return not line.strip(f"{separator} \t\r\n\xa0\x1a")


def _parse(data: bytes, start: int, separator: str, names: list[str]) -> tuple[RawColumn, ...]:
    positions = [str(position) for position in range(len(names))]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(pa.py_buffer(data)[start:] if start < len(data) else b"\n"),
        pyarrow.csv.ReadOptions(column_names=positions, block_size=_BLOCK_BYTES, use_threads=len(data) > _BLOCK_BYTES),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=b'"' in data,
            invalid_row_handler=lambda row: "skip" if _is_blank(row.text, separator) else "error",
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(positions, pa.dictionary(pa.int32(), pa.string())),
            check_utf8=False,
            null_values=[""],  # so that empty cells, half of a sparse table, are not hashed
            strings_can_be_null=True,
        ),
    )
    # Each column's wide codes are freed as soon as it has narrow ones.
    waiting = dict(enumerate(table.columns))
    del table
    columns = thread_map(lambda i: RawColumn.from_coded(names[i], waiting.pop(i)), range(len(names)), pa.cpu_count())
    pa.default_memory_pool().release_unused()
    return tuple(columns)


def _may_have_an_open_quote(data: bytes, columns: tuple[RawColumn, ...]) -> bool:
    """Arrow lets an open quote run on to the next quote or the end of the file, taking whole rows into one cell."""
    if b'"' not in data:
        return False
    last_line = data[max(data.rfind(b"\n"), data.rfind(b"\r", -_BLOCK_BYTES)) + 1 :]
    return last_line.count(b'"') % 2 == 1 or any(
        pc.any(pc.match_substring_regex(column.cells, r"[\r\n]")).as_py() for column in columns
    )


def _check_rows(data: bytes, separator: str, header_lines: int, width: int, path: Path) -> None:
    """Refuse the first row that has an open quote or the wrong number of cells."""
    reader = csv.reader(_lines(data), delimiter=separator, strict=True)
    while True:
        line = reader.line_num + 1
        try:
            row = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if reader.line_num == line and "end of data" not in str(error):
                continue  # text after a closing quote, which harms no other cell
            raise InputError(
                f"Line {line} of {path.name} opens a quote that is never closed. "
                "Close it, or export the file again if it is truncated."
            ) from None
        if line > header_lines and len(row) != width and not _is_blank("".join(row), separator):
            raise InputError(
                f"Line {line} of {path.name} has {counted(len(row), 'cell')}, but the header has {width}. "
                "Mend or remove that line, or export the file again if it is truncated."
            )
