"""From a labelled table to a dataset that is ready to split: steps 1 to 4 of preparation. Nothing here is random."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from dvfi.data.date_parts import holidays_in
from dvfi.data.durations import Duration
from dvfi.data.fingerprint import fingerprint, schema_hash
from dvfi.data.labelled import Labelled
from dvfi.data.levels import compact, first_equal_row, renumber, subset
from dvfi.data.options import DatasetSpec, Protocol
from dvfi.data.partition import can_split
from dvfi.data.reshape import Reshaping
from dvfi.data.sources import dataset_name, is_synthetic
from dvfi.data.table import MISSING, Codes, Column, Kind, Table
from dvfi.data.values import Reading
from dvfi.errors import InputError
from dvfi.text import counted, listed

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
    reshaping = Reshaping.of(labelled, spec)
    sample = _sample_size(spec, protocol)
    if spec.holiday_country:
        holidays_in(spec.holiday_country, np.array([2000]))  # so that a wrong code is refused before any run

    work = _Work(labelled.table, compact(target), list(labelled.notes))
    work.check_size()
    work.drop_uninformative(sparing={*labelled.keep, labelled.group, *reshaping.inputs})
    work.drop_duplicates(among=work.identified() | protocol.always_drop_duplicates)
    work.reshape(reshaping, labelled.group)
    work.check_size()
    groups = work.groups(labelled.group) if labelled.group and not protocol.ignore_groups else None
    identified = work.identified().all()
    work.drop([name for name in reshaping.drop_later if name in work.table.names], "drop_later")
    work.drop_uninformative(sparing=labelled.keep)
    hidden = work.hide([] if protocol.identifiers_are_features else work.identifiers, keep=labelled.keep)
    blocks = groups if identified or groups is not None else work.equal_rows(hidden)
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
        durations=reshaping.durations,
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

    def identified(self) -> NDArray[np.bool_]:
        """Whether each row has an identifier filled in. A blank one does not say that two rows are the same case."""
        filled = np.zeros(self.table.n_rows, dtype=bool)
        for name in self.identifiers:
            filled |= self.table[name].codes != MISSING
        return filled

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

    def drop_uninformative(self, sparing: Collection[str | None]) -> None:
        constant = [column for column in self.table if _is_constant(column) and column.name not in sparing]
        self.drop([column.name for column in constant if column.codes[0] == MISSING], "empty")
        self.drop([column.name for column in constant if column.codes[0] != MISSING], "single-value")

    def drop_duplicates(self, among: NDArray[np.bool_]) -> None:
        if not among.any():
            return
        n_rows = self.table.n_rows
        rows = np.flatnonzero(~among | (first_equal_row([*self.table, self.target], n_rows) == np.arange(n_rows)))
        if len(rows) < n_rows:
            self.table, self.target = subset(self.table, rows), self.target.take(rows)
            self.steps.append(f"Dropped {counted(n_rows - len(rows), 'duplicate row')}.")

    def reshape(self, reshaping: Reshaping, group: str | None) -> None:
        reshaped = reshaping.apply(Labelled(self.table, self.target, group))
        self.table, self.target = reshaped.table, reshaped.target or self.target
        self.steps += reshaped.notes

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

    def equal_rows(self, hidden: Collection[str]) -> Codes | None:
        """Blocks of rows with equal features, so that no model is tested on a copy of a row that it trained on."""
        n_rows = self.table.n_rows
        blocks = renumber(first_equal_row(self.table.without(hidden), n_rows))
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


def _sample_size(spec: DatasetSpec, protocol: Protocol) -> int | None:
    size = min((size for size in (spec.sample, protocol.max_rows) if size is not None), default=None)
    if size is not None and size < FEWEST_ROWS:
        raise InputError(f"A sample of {size:,} is too small to train and test on. Ask for {FEWEST_ROWS} rows or more.")
    return size
