"""Sample a dataset, split it, and learn its encoding from the training rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from dvfi.data.encode import Encoder
from dvfi.data.levels import subset
from dvfi.data.partition import blocks_per_class, can_split, hold_out, stratified_sample
from dvfi.data.prepare import Dataset
from dvfi.data.table import Codes, Rows, Table
from dvfi.text import counted, listed

N_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Split:
    """Training and test rows. Labels are positions in `classes`."""

    train: Table
    test: Table
    y_train: Codes
    y_test: Codes
    classes: list[str]
    groups_train: Codes | None  # the user's groups
    blocks_train: Codes | None  # what stays on one side of any fold: the groups, or else equal rows
    encoder: Encoder
    hidden: frozenset[str]  # identifiers that no model sees
    steps: tuple[str, ...]


def split(dataset: Dataset, seed: int) -> Split:
    """The dataset's sample, if it has one, split 75/25 by class and block. Every class is in the training rows."""
    rows, sampling = _sample(dataset, seed)
    train, test = hold_out(dataset.target.codes[rows], _take(dataset.blocks, rows), seed)
    result = split_rows(dataset, rows[train], rows[test])
    how = "stratified" if dataset.groups is None else "stratified and by group"
    splitting = f"Split into {len(train):,} training and {counted(len(test), 'test row')}, {how}."
    return replace(result, steps=(*result.steps, *sampling, splitting, *_rare_classes(result)))


def split_rows(dataset: Dataset, train: Rows, test: Rows) -> Split:
    """The split into given rows, such as one of `folds(dataset.target.codes, dataset.blocks, ...)`."""
    y = dataset.target.codes.astype(np.intp)
    result = split_tables(
        subset(dataset.table, train),
        subset(dataset.table, test),
        y[train],
        y[test],
        dataset.target.levels.tolist(),
        hidden=dataset.hidden,
        holiday_country=dataset.holiday_country,
    )
    groups, blocks = _take(dataset.groups, train), _take(dataset.blocks, train)
    return replace(result, groups_train=groups, blocks_train=blocks, steps=dataset.steps)


def split_tables(
    train: Table,
    test: Table,
    y_train: Codes,
    y_test: Codes,
    classes: Sequence[str],
    *,
    hidden: frozenset[str] = frozenset(),
    holiday_country: str | None = None,
    expand_dates: bool = True,
) -> Split:
    """A split that someone else made. The tables have the same columns and kinds, but each its own levels."""
    encoder = Encoder.learn(train, holiday_country=holiday_country, expand_dates=expand_dates)
    return Split(train, test, y_train, y_test, list(classes), None, None, encoder, hidden, steps=())


def _take(codes: Codes | None, rows: Rows) -> Codes | None:
    return None if codes is None else codes[rows]


def _sample(dataset: Dataset, seed: int) -> tuple[Rows, list[str]]:
    y = dataset.target.codes
    if dataset.sample is None or dataset.sample >= len(y):
        return np.arange(len(y)), []
    rows = stratified_sample(y, dataset.sample, seed)
    if not can_split(y[rows], _take(dataset.blocks, rows)):
        return np.arange(len(y)), [f"Used all {len(y):,} rows, since a sample of {len(rows):,} could not be split."]
    return rows, [f"Took a stratified sample of {len(rows):,} of the {len(y):,} rows."]


def _rare_classes(result: Split) -> Iterator[str]:
    classes = np.array(result.classes, dtype=object)
    tested = np.bincount(result.y_test, minlength=len(classes)) > 0
    in_training = blocks_per_class(result.y_train, result.blocks_train)
    unit = "group" if result.groups_train is not None else "row" if result.blocks_train is None else "distinct row"
    for which, what in (
        (~tested & (in_training == 1), f"Kept for training and never scored, having only one {unit}"),
        (~tested & (in_training > 1), f"Kept for training and not in the test split, having too few {unit}s"),
        (
            tested & (in_training < N_FOLDS),
            f"Trained on in every fold but not validated in all, having fewer than {N_FOLDS} training {unit}s",
        ),
    ):
        if which.any():
            yield f"{what}: {'class' if which.sum() == 1 else 'classes'} {listed(classes[which].tolist())}."
