"""Typed columns and tables from plain lists, in which None is a missing cell."""

import numpy as np

from dvfi.data.labelled import Labelled
from dvfi.data.table import MISSING, Column, Kind, Table, narrow

DTYPES = {Kind.NUMBER: np.float64, Kind.DATE: "datetime64[us]"}


def column(name, kind, values):
    kind, values = Kind(kind), list(values)
    present = np.array([value is not None for value in values], dtype=bool)
    given = np.array([value for value in values if value is not None], dtype=DTYPES.get(kind, object))
    codes = np.full(len(values), MISSING)
    levels, codes[present] = np.unique(given, return_inverse=True)
    return Column(name, kind, narrow(codes, len(levels)), levels)


def table(*columns):
    return Table(columns, len(columns[0].codes))


def labelled(y, *columns, **roles):
    return Labelled(Table(columns, len(y)), column("y", "category", map(str, y)), **roles)


def cells(column):
    return [None if code == MISSING else column.levels[code] for code in column.codes]
