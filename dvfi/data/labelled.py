"""A typed table with its target, and the roles that the user gave its columns."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from dvfi.data.kinds import decide_all
from dvfi.data.margins import margins
from dvfi.data.options import TableOptions
from dvfi.data.raw import RawColumn, RawTable
from dvfi.data.read import from_series
from dvfi.data.table import MISSING, Column, Kind, Table
from dvfi.data.target import check_classes, read_labels
from dvfi.data.values import Reading
from dvfi.errors import InputError, did_you_mean
from dvfi.text import counted, one_line


@dataclass(frozen=True, eq=False)
class Labelled:
    """`table` holds every column but the target and those `dropped`. All names are in the table's own spelling.

    `notes` are sentences for the user, and `readings` is what `kinds.conform` needs to read new rows in the same way.
    """

    table: Table
    target: Column | None
    group: str | None = None
    keep: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    readings: Mapping[str, Reading] = field(default_factory=dict)
    holiday_country: str | None = None


def label(raw: RawTable, options: TableOptions, *, y: Any = None) -> Labelled:
    """Resolve the options' names, leave out the rows with no target, and decide every column's kind."""

    def find(name: str) -> str:
        return resolve(name, raw.names, raw.source)

    target_name = None if options.target is None else find(options.target)
    group = None if options.group is None else find(options.group)
    keep, dropped = (tuple(dict.fromkeys(map(find, names))) for names in (options.keep, options.drop))
    declared = {find(name): _kind(kind) for name, kind in options.kinds.items()}
    _check_roles(target_name, group, keep, dropped)
    if group is not None:
        declared[group] = Kind.IDENTIFIER
    missing = tuple(str(marker).strip() for marker in options.missing)

    labels = _from_y(y, raw.n_rows) if y is not None else None if target_name is None else raw[target_name]
    gone = {target_name, *dropped}
    features = replace(raw, columns=tuple(column for column in raw if column.name not in gone))
    if not features.columns:
        raise InputError(f"No column of {raw.source} is left to value. Give one besides the target and those dropped.")

    notes = list(raw.notes)
    wanted = np.ones(raw.n_rows, dtype=bool)
    if labels is not None:
        wanted = read_labels(labels, missing).codes != MISSING
        if unlabelled := raw.n_rows - int(wanted.sum()):
            notes.append(f"Left out {counted(unlabelled, 'row')} with no target.")
    for row, note in margins(raw).items() if raw.path else ():
        if wanted[row]:
            wanted[row] = False
            notes.append(note)
    if not wanted.all():
        rows = np.flatnonzero(wanted)
        features, labels = features.take(rows), labels and labels.take(rows)

    target = None if labels is None else read_labels(labels, missing)
    if target is not None:
        check_classes(target, declared=declared.get(target.name) is Kind.CATEGORY)
    decisions = decide_all(features, declared, missing=missing, dayfirst=options.dayfirst)
    notes += [decision.note for decision in decisions if decision.note]
    table = Table(tuple(decision.column for decision in decisions), features.n_rows)
    readings = {decision.column.name: decision.reading for decision in decisions}
    return Labelled(table, target, group, keep, dropped, tuple(notes), readings)


def resolve(typed: str, names: list[str], source: str = "the table") -> str:
    """The table's own spelling of a name, which may be typed in any letter case, and with spaces for underscores."""
    typed = str(typed)
    if typed in names:
        return typed
    alike = [name for name in names if _folded(name) == _folded(typed)]
    if len(alike) == 1:
        return alike[0]
    if alike:
        raise InputError(one_line(f'"{typed}" could be "{alike[0]}" or "{alike[1]}" in {source}. Type it exactly.'))
    if "," in typed and set(typed.split(",")) <= set(names):
        raise InputError(one_line(f'No column "{typed}" in {source}. Repeat the option for each column.'))
    # In a file with no header, the names that a suggestion would show are cells.
    if sum(bool(re.fullmatch(r"-?\d*\.\d+|-?\d+", name)) for name in names) > len(names) / 2:
        raise InputError(one_line(f'No column "{typed}" in {source}, whose names are numbers. Has it a header row?'))
    raise InputError(one_line(f'No column "{typed}" in {source}. {did_you_mean(typed, names)}'))


def _folded(name: str) -> list[str]:
    return unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split()


def _kind(typed: str) -> Kind:
    try:
        return Kind(str(typed).strip().lower())
    except ValueError:
        raise InputError(one_line(f'No kind "{typed}". Choose from {", ".join(Kind)}.')) from None


def _check_roles(target: str | None, group: str | None, keep: tuple[str, ...], dropped: tuple[str, ...]) -> None:
    for roles, clashes in (
        ("the target and the group", {target} & {group}),
        ("the target and dropped", {target} & {*dropped}),
        ("the group and dropped", {group} & {*dropped}),
        ("kept and dropped", {*keep} & {*dropped}),
    ):
        if names := sorted(filter(None, clashes)):
            raise InputError(one_line(f'Column "{names[0]}" cannot be both {roles}. Give it one role.'))


def _from_y(y: Any, n_rows: int) -> RawColumn:
    if isinstance(y, pd.DataFrame) and y.shape[1] == 1:
        y = y.iloc[:, 0]
    if not isinstance(y, pd.Series | pd.Categorical):
        y = np.asarray(y, dtype=object if isinstance(y, list | tuple) else None)
        y = y[:, 0] if y.shape[1:] == (1,) else y
    if y.shape != (n_rows,):
        raise InputError(f"y has the shape {y.shape}, but X has {n_rows:,} rows. Give one label a row.")
    series = pd.Series(y)
    return from_series("target" if series.name is None else str(series.name), series)
