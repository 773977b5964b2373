"""A typed table with its target, and the roles that the user gave its columns."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from dvfi.data.kinds import decide
from dvfi.data.options import TableOptions
from dvfi.data.raw import RawTable
from dvfi.data.read import from_frame
from dvfi.data.table import Column, Kind, Table


@dataclass(frozen=True, eq=False)
class Labelled:
    table: Table
    target: Column | None
    group: str | None = None
    keep: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def label(raw: RawTable, options: TableOptions, *, y: Any = None) -> Labelled:
    """Resolve the options' names, leave out the rows with no target, and decide every column's kind."""
    labels = raw[options.target] if options.target else None
    if y is not None:
        labels = from_frame(pd.DataFrame({"target": np.asarray(y)})).columns[0]
    target = None if labels is None else decide(labels, Kind.CATEGORY, options.missing)
    if target is not None:
        rows = np.flatnonzero(target.codes >= 0)
        raw, target = raw.take(rows), target.take(rows)
    kinds = {name: Kind(kind) for name, kind in options.kinds.items()}
    if options.group:
        kinds[options.group] = Kind.IDENTIFIER
    gone = {options.target, *options.drop}
    columns = tuple(decide(c, kinds.get(c.name), options.missing) for c in raw if c.name not in gone)
    return Labelled(Table(columns, raw.n_rows), target, options.group, tuple(options.keep), tuple(options.drop))
