"""What a dataset file asks for beyond reading: rows collapsed by keys, and durations derived from dates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dvfi.data.collapse import collapse
from dvfi.data.durations import Duration, with_durations
from dvfi.data.labelled import Labelled, resolve
from dvfi.data.levels import first_equal_row, renumber
from dvfi.data.options import DatasetSpec
from dvfi.data.table import MISSING, Kind, Table
from dvfi.errors import InputError
from dvfi.text import counted, listed


@dataclass(frozen=True)
class Reshaping:
    """A dataset file's `collapse_by`, `durations`, `nights` and `drop_later`, checked against its table."""

    keys: tuple[str, ...]
    durations: tuple[Duration, ...]
    drop_later: tuple[str, ...]

    @classmethod
    def of(cls, labelled: Labelled, spec: DatasetSpec) -> Self:
        names = labelled.table.names
        with_target = [*names, labelled.target.name] if labelled.target else names
        return cls(
            keys=tuple(_find(name, with_target, "collapse_by") for name in spec.collapse_by),
            durations=_durations(spec, labelled.table, taken=with_target),
            drop_later=tuple(_find(name, names, "drop_later") for name in spec.drop_later),
        )

    @property
    def inputs(self) -> set[str]:
        """The columns that `apply` reads."""
        return {*self.keys, *(date for duration in self.durations for date in (duration.start, duration.end))}

    def apply(self, labelled: Labelled) -> Labelled:
        """The table with a row for each key and a column for each duration, and a note on each step."""
        if self.keys:
            labelled = self._collapsed(labelled)
        notes = tuple(
            f"Derived {listed([duration.name])}, the {'nights' if duration.nights else 'days'} "
            f"from {listed([duration.start])} to {listed([duration.end])}."
            for duration in self.durations
        )
        return replace(labelled, table=with_durations(labelled.table, self.durations), notes=labelled.notes + notes)

    def _collapsed(self, labelled: Labelled) -> Labelled:
        """The target and the group are always keys, since a row has one class and belongs to one group."""
        table, target = labelled.table, labelled.target
        columns = {column.name: column for column in (*table, target) if column}
        keys = list(dict.fromkeys(filter(None, [*self.keys, labelled.group, target.name if target else None])))
        first = first_equal_row([columns[name] for name in keys], table.n_rows)
        own_keys = [name for name in self.keys if name in table.names] or self.keys
        keyless = np.flatnonzero(np.all([columns[name].codes == MISSING for name in own_keys], axis=0))
        first[keyless] = table.n_rows + keyless

        latest = {duration.end for duration in self.durations}
        collapsed = collapse(list(columns.values()), renumber(first), latest=latest)
        cases = Table(tuple(collapsed[: len(table.columns)]), len(collapsed[0].codes))
        notes = [f"Collapsed {table.n_rows:,} rows into {cases.n_rows:,}, by {listed(keys)}."]
        if len(keyless):
            notes.append(f"Left {counted(len(keyless), 'row')} with no key uncollapsed.")
        return replace(labelled, table=cases, target=target and collapsed[-1], notes=(*labelled.notes, *notes))


def _find(typed: str, names: list[str], setting: str) -> str:
    return resolve(typed, names, f"the table (for {setting})")


def _durations(spec: DatasetSpec, table: Table, taken: Sequence[str]) -> tuple[Duration, ...]:
    durations: list[Duration] = []
    for setting, entries in (("durations", spec.durations), ("nights", spec.nights)):
        for name, dates in entries.items():
            if name in (*taken, *(duration.name for duration in durations)):
                raise InputError(f'There is already a column "{name}". Give the one in {setting} another name.')
            if len(dates) != 2:
                raise InputError(f'"{name}" in {setting} needs two date columns: write [start, end].')
            start, end = (_find(date, table.names, setting) for date in dates)
            for column in (table[start], table[end]):
                if column.kind != Kind.DATE:
                    raise InputError(
                        f'"{column.name}" in {setting} was not read as a date. If it is one, set its kind to date.'
                    )
            durations.append(Duration(name, start, end, nights=setting == "nights"))
    return tuple(durations)
