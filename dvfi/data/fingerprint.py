"""Hashes that tell whether two runs saw the same data. They are the same in every process and on every machine."""

import hashlib
import json
from collections.abc import Iterable

import numpy as np

from dvfi.data.levels import compact
from dvfi.data.table import Column, Kind, narrow

_LENGTH = 32  # MLflow takes a dataset digest of at most 36 characters


def fingerprint(columns: Iterable[Column]) -> str:
    """A hash of every name, kind and cell, whatever the width of the codes or the unit of the dates."""
    digest = hashlib.sha256()
    for column in map(compact, columns):
        codes = narrow(column.codes, len(column.levels))
        digest.update(json.dumps([column.name, column.kind, len(codes), len(column.levels)]).encode())
        digest.update(_levels_as_bytes(column))
        digest.update(np.ascontiguousarray(codes, dtype=codes.dtype.newbyteorder("<")).data)
    return digest.hexdigest()[:_LENGTH]


def schema_hash(names: Iterable[str], target: str) -> str:
    """A hash of the columns' names, in any order, and the target's: two extracts of one table share it."""
    return hashlib.sha256(json.dumps([sorted(names), target]).encode()).hexdigest()[:_LENGTH]


def _levels_as_bytes(column: Column) -> bytes:
    if column.kind == Kind.NUMBER:
        return column.levels.astype("<f8").tobytes()
    if column.kind == Kind.DATE:
        seconds = column.levels.astype("datetime64[s]")
        return seconds.astype("<i8").tobytes() + (column.levels - seconds).astype("<m8[ns]").tobytes()
    return json.dumps(column.levels.tolist()).encode()
