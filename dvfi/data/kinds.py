"""Decide each column's kind from its distinct cells."""

import numpy as np
import pandas as pd

from dvfi.data.raw import RawColumn
from dvfi.data.table import Column, Kind, narrow


def decide(raw: RawColumn, kind: Kind | None, missing: list[str]) -> Column:
    text = raw.cells.to_pandas().str.strip()
    text = text.mask(text.isin(["", *missing]))
    values = text
    if kind in (None, Kind.NUMBER, Kind.DATE):
        plain = text.mask(text.isin(["?", "NA", "N/A"]))
        numbers = pd.to_numeric(plain, errors="coerce").astype(float)
        if kind is not Kind.DATE and numbers.count() == plain.count() > 0:
            kind, values = Kind.NUMBER, numbers
        elif plain.count() and plain.dropna().str.match(r"\d{4}-\d\d-\d\d").all():
            kind, values = Kind.DATE, pd.to_datetime(plain, format="ISO8601", utc=True).dt.tz_localize(None)
    codes, levels = pd.factorize(values, sort=True)
    if kind is None:
        unique = len(levels) > max(20, 0.9 * len(raw.codes))
        kind = Kind.IDENTIFIER if unique else Kind.FLAG if len(levels) <= 2 else Kind.CATEGORY
    return Column(raw.name, kind, narrow(codes, len(levels))[raw.codes], np.asarray(levels))
