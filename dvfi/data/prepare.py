"""From a labelled table to a dataset that is ready to split: steps 1 to 4 of preparation. Nothing here is random."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from dvfi.data.collapse import collapse
from dvfi.data.date_parts import holidays_in
from dvfi.data.durations import Duration, with_durations
from dvfi.data.fingerprint import fingerprint, schema_hash
from dvfi.data.labelled import Labelled
from dvfi.data.levels import compact, first_equal_row, renumber, subset
from dvfi.data.options import DatasetSpec, Protocol
from dvfi.data.partition import can_split
from dvfi.data.sources import dataset_name, is_synthetic
from dvfi.data.table import MISSING, Codes, Column, Kind, Table
from dvfi.data.values import Reading
from dvfi.data.wording import counted, listed
from dvfi.errors import InputError, did_you_mean

FEWEST_ROWS = 10
_FEWEST_PATTERNS = 20


@dataclass(frozen=True, eq=False)
class Dataset:
    """A prepared table, which `split` can split with any seed."""

    name: str
    table: Table
    target: Column  # its levels are the classes, each of them in some row
    groups: Codes | None  # the user's groups
    blocks: Codes | None  # what stays on one side of any split: the groups, or else equal rows
    keep: tuple[str, ...]
    hidden: frozenset[str]  # identifiers that no model sees
    readings: Mapping[str, Reading]  # how to read new raw rows
    durations: tuple[Duration, ...]  # new raw rows need `with_durations` too
    holiday_country: str | None
    sample: int | None
    steps: tuple[str, ...]
    fingerprint: str  # of every cell as read
    schema: str  # of the column names alone
    n_columns: int  # as read, the target and `drop` aside
    synthetic: bool


def prepare(labelled: Labelled, spec: DatasetSpec, protocol: Protocol) -> Dataset:
    """Drop what is empty or repeated, collapse rows and derive durations, with a sentence in `steps` for each."""
    if labelled.target is None:
        raise InputError("No target is named. Give --target COLUMN, or set target in the dataset file.")
    target, names = labelled.target, labelled.table.names
    keys = [_find(name, [*names, target.name], "collapse_by") for name in spec.collapse_by]
    drop_later = [_find(name, names, "drop_later") for name in spec.drop_later]
    durations = _durations(spec, labelled.table)
    sample = _sample_size(spec, protocol)
    if spec.holiday_country:
        holidays_in(spec.holiday_country, np.array([2000]))  # so that a wrong code is refused before any run
    grouping = [labelled.group] if labelled.group else []

    work = _Work(labelled.table, compact(target), list(labelled.notes))
    work.check_size()
    dates = [name for duration in durations for name in (duration.start, duration.end)]
    work.drop_uninformative(sparing={*labelled.keep, *grouping, *keys, *dates})
    if work.identifiers or protocol.always_drop_duplicates:
        work.drop_duplicates()
    if keys:
        work.collapse(keys, grouping, latest={duration.end for duration in durations})
    work.derive(durations)
    work.check_size()
    groups = work.groups(labelled.group) if labelled.group and not protocol.ignore_groups else None
    identified = bool(work.identifiers)
    work.drop([name for name in drop_later if name in work.table.names], "drop_later")
    work.drop_uninformative(sparing=labelled.keep)
    hidden = work.hide([] if protocol.identifiers_are_features else work.identifiers, keep=labelled.keep)
    blocks = groups if identified else work.equal_rows()
    if not can_split(work.target.codes, blocks):
        raise InputError(
            f'Too few rows share a class of "{target.name}" to test on any. Choose a target whose values repeat.'
        )

    return Dataset(
        name=dataset_name(spec),
        table=work.table,
        target=work.target,
        groups=groups,
        blocks=blocks,
        keep=labelled.keep,
        hidden=hidden,
        readings=labelled.readings,
        durations=durations,
        holiday_country=spec.holiday_country,
        sample=sample,
        steps=tuple(work.steps),
        fingerprint=fingerprint([*labelled.table, target]),
        schema=schema_hash([*names, *labelled.dropped], target.name),
        n_columns=len(names),
        synthetic=is_synthetic(spec),
    )


@dataclass
class _Work:
    """A table part of the way through preparation, and what has been done to it."""

    table: Table
    target: Column
    steps: list[str] = field(default_factory=list)

    @property
    def identifiers(self) -> list[str]:
        return [column.name for column in self.table if column.kind == Kind.IDENTIFIER]

    def check_size(self) -> None:
        if self.table.n_rows < FEWEST_ROWS:
            rows = counted(self.table.n_rows, "usable row")
            raise InputError(f"The table has {rows}, too few to train and test on. Give at least {FEWEST_ROWS}.")
        if len(self.target.levels) < 2:
            raise InputError(f'The target "{self.target.name}" has one class. Choose a target with two or more.')

    def drop(self, names: Sequence[str], what: str) -> None:
        if names:
            self.table = self.table.without(names)
            self.steps.append(f"Dropped {counted(len(names), f'{what} column')}: {listed(names)}.")

    def drop_uninformative(self, sparing: Collection[str]) -> None:
        constant = [column for column in self.table if _is_constant(column) and column.name not in sparing]
        self.drop([column.name for column in constant if column.codes[0] == MISSING], "empty")
        self.drop([column.name for column in constant if column.codes[0] != MISSING], "single-value")

    def drop_duplicates(self) -> None:
        n_rows = self.table.n_rows
        rows = np.flatnonzero(first_equal_row([*self.table, self.target], n_rows) == np.arange(n_rows))
        if len(rows) < n_rows:
            self.table, self.target = subset(self.table, rows), self.target.take(rows)
            self.steps.append(f"Dropped {counted(n_rows - len(rows), 'duplicate row')}.")

    def collapse(self, keys: Sequence[str], grouping: Sequence[str], latest: Collection[str]) -> None:
        """The target and the group are always keys, since a row has one class and belongs to one group."""
        columns = {column.name: column for column in (*self.table, self.target)}
        n_rows, all_keys = self.table.n_rows, list(dict.fromkeys([*keys, *grouping, self.target.name]))
        first = first_equal_row([columns[name] for name in all_keys], n_rows)
        own_keys = [name for name in keys if name != self.target.name] or keys
        keyless = np.flatnonzero(np.all([columns[name].codes == MISSING for name in own_keys], axis=0))
        first[keyless] = n_rows + keyless
        *collapsed, self.target = collapse(list(columns.values()), renumber(first), latest=latest)
        self.table = Table(tuple(collapsed), len(self.target.codes))
        self.steps.append(f"Collapsed {n_rows:,} rows into {self.table.n_rows:,}, by {listed(all_keys)}.")
        if len(keyless):
            self.steps.append(f"Left {counted(len(keyless), 'row')} with no key uncollapsed.")

    def derive(self, durations: Sequence[Duration]) -> None:
        self.table = with_durations(self.table, durations)
        for duration in durations:
            name, start, end = (listed([name]) for name in (duration.name, duration.start, duration.end))
            self.steps.append(f"Derived {name}, the {'nights' if duration.nights else 'days'} from {start} to {end}.")

    def groups(self, name: str) -> Codes:
        column = self.table[name]
        groups, alone = column.codes.astype(np.intp), np.flatnonzero(column.codes == MISSING)
        groups[alone] = len(column.levels) + np.arange(len(alone))
        if not can_split(self.target.codes, groups):
            raise InputError(
                f'"{name}" has {counted(len(np.unique(groups)), "group")}, too few to hold some out and still train on '
                "every class. Name another --group, or none."
            )
        if len(alone):
            self.steps.append(f"Gave each row with no {listed([name])} a group of its own ({len(alone):,} in all).")
        return groups

    def hide(self, identifiers: Sequence[str], keep: Collection[str]) -> frozenset[str]:
        hidden = [name for name in identifiers if name not in keep]
        if all(map(_is_constant, self.table.without(hidden))):
            raise InputError(
                "No column is left to learn from: each is empty, single-valued, dropped or an identifier. "
                "Use an identifier with --keep COLUMN, or correct its kind with --kind."
            )
        if hidden:
            self.steps.append(f"Hid {counted(len(hidden), 'identifier')} from the models: {listed(hidden)}.")
        return frozenset(hidden)

    def equal_rows(self) -> Codes | None:
        """Blocks of rows with equal features, so that no model is tested on a copy of a row that it trained on."""
        n_rows = self.table.n_rows
        blocks = renumber(first_equal_row(self.table, n_rows))
        n_blocks = int(blocks.max()) + 1
        if n_blocks == n_rows:
            return None
        # In a table of one or two flags every row has equals. Holding a pattern out would test on a new problem.
        if n_blocks < min(_FEWEST_PATTERNS, n_rows / 2) or not can_split(self.target.codes, blocks):
            self.steps.append(f"Let equal rows fall on both sides of a split, since only {n_blocks:,} are distinct.")
            return None
        self.steps.append(
            f"Kept {counted(n_rows - n_blocks, 'repeated row')}, since no identifier says that they are duplicates. "
            "Equal rows stay on one side of every split."
        )
        return blocks


def _is_constant(column: Column) -> bool:
    """One value plus blanks is a flag, not a constant."""
    return bool(column.codes.min() == column.codes.max())


def _find(typed: str, names: Sequence[str], setting: str) -> str:
    if typed not in names:
        raise InputError(f'No column "{typed}" for {setting}, or it is dropped. {did_you_mean(typed, names)}')
    return typed


def _durations(spec: DatasetSpec, table: Table) -> tuple[Duration, ...]:
    durations: list[Duration] = []
    for setting, entries in (("durations", spec.durations), ("nights", spec.nights)):
        for name, dates in entries.items():
            if name in (*table.names, spec.target, *(duration.name for duration in durations)):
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


def _sample_size(spec: DatasetSpec, protocol: Protocol) -> int | None:
    size = min((size for size in (spec.sample, protocol.max_rows) if size is not None), default=None)
    if size is not None and size < FEWEST_ROWS:
        raise InputError(f"A sample of {size:,} is too small to train and test on. Ask for {FEWEST_ROWS} rows or more.")
    return size
