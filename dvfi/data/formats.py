"""What a file's extension says about its format and compression."""

import bz2
import gzip
import lzma
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import pyarrow as pa

from dvfi.errors import InputError

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
UNREAD = (".json", ".jsonl", ".xml", ".html", ".pdf", ".docx", ".sav", ".dta", ".sas7bdat", ".rds", ".pkl", ".feather")
COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst", ".zip")


def extension(path: Path) -> str:
    """The extension under any compression, in lower case: ".csv" for "visits.CSV.gz"."""
    return Path(path.stem if path.suffix.lower() in COMPRESSIONS else path.name).suffix.lower()


@contextmanager
def open_bytes(path: Path, mode: Literal["r", "w"]) -> Iterator[Any]:
    """A binary stream, through the compression that the extension names."""
    suffix = path.suffix.lower()
    if suffix == ".zip":
        with zipfile.ZipFile(path, mode, zipfile.ZIP_DEFLATED) as archive:
            member = path.stem if mode == "w" else _only_member(archive, path)
            with archive.open(member, mode, force_zip64=True) as stream:
                yield stream
    elif suffix == ".zst":
        with (pa.input_stream if mode == "r" else pa.output_stream)(path, compression="zstd") as stream:
            yield stream
    else:
        openers: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
        with openers.get(suffix, open)(path, f"{mode}b") as stream:
            yield stream


def _only_member(archive: zipfile.ZipFile, path: Path) -> str:
    members = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX/")]
    if len(members) != 1:
        raise InputError(f"{path.name} holds {len(members)} files. Unzip it, and give the one with the table.")
    return members[0]
