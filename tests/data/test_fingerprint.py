import hashlib
import struct
from dataclasses import replace

import numpy as np

from dvfi.data.fingerprint import fingerprint, schema_hash
from dvfi.data.table import Kind
from tests.data.columns import column


def test_the_fingerprint_depends_on_nothing_but_the_data():
    written = b'["x", "number", 3, 2]' + struct.pack("<2d3b", 1.5, 2, 1, -1, 0)
    assert fingerprint([column("x", "number", [2, None, 1.5])]) == hashlib.sha256(written).hexdigest()[:32]


def test_any_cell_name_or_kind_changes_the_fingerprint():
    words = ["a", "b"] * 10_000
    x = column("x", "category", words)
    variants = [x, replace(x, name="z"), replace(x, kind=Kind.FLAG)]
    variants += [column("x", "category", [*words[:-1], last]) for last in ("a", "c", None)]
    variants += [column("x", "date", [at]) for at in ("2020-01-01", "2020-01-01T00:00:00.001", "2020-01-02")]
    assert len({fingerprint([variant]) for variant in variants}) == len(variants)


def test_storage_does_not_change_the_fingerprint():
    at = column("at", "date", ["2020-01-01", "2021-01-01"])
    stored = replace(at, codes=at.codes.astype(np.int64), levels=at.levels.astype("datetime64[s]"))
    assert fingerprint([stored]) == fingerprint([at])


def test_the_schema_ignores_the_order_of_columns_but_not_the_target():
    assert schema_hash("ab", "y") == schema_hash("ba", "y") != schema_hash("ay", "b")
