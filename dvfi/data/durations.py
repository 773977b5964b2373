"""New columns that measure the time between two dates."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from dvfi.data.levels import number_column
from dvfi.data.table import Column, Table


@dataclass(frozen=True)
class Duration:
    """The days from `start` to `end`, with their fraction; or with `nights`, the midnights between them."""

    name: str
    start: str
    end: str
    nights: bool = False

    def measure(self, table: Table) -> Column:
        """Missing where either date is."""
        unit = "datetime64[D]" if self.nights else "datetime64[us]"
        start, end = (
            np.append(column.levels.astype(unit), np.array("NaT", unit))[column.codes]
            for column in (table[self.start], table[self.end])
        )
        return number_column(self.name, (end - start) / np.timedelta64(1, "D"))


def with_durations(table: Table, durations: Iterable[Duration]) -> Table:
    return Table((*table.columns, *(duration.measure(table) for duration in durations)), table.n_rows)
