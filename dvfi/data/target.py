"""The target: class labels in the user's own spelling."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from dvfi.data import limits
from dvfi.data.cells import MARKERS, answers, commonest, present, usual_spellings, without_markers
from dvfi.data.numbers import read_numbers
from dvfi.data.raw import RawColumn
from dvfi.data.table import Column
from dvfi.data.values import Cells, Form, Reading
from dvfi.errors import InputError
from dvfi.text import one_line

# Unlike "NA", "None" or "-", these are never the name of a class.
_NO_LABEL = ("?", "#N/A")


def read_labels(raw: RawColumn, missing: tuple[str, ...]) -> Column:
    """The labels as a category. Spellings of one label (1 and 1.0, "Yes" and "y") are one class."""
    reading = Reading(missing=(*missing, *_NO_LABEL))
    cells = Cells(raw, reading, unicode_form="NFC")
    if cells.are_plain_numbers and not np.isnan(cells.floats).all():
        return cells.column(replace(reading, form=Form.CODES if cells.are_codes else Form.NUMBERS))

    text = without_markers(cells.text, MARKERS)
    meanings = answers(text)
    if meanings.null_count > text.null_count or len(meanings.drop_null().unique()) < 2:
        return cells.column(replace(reading, spellings=usual_spellings(cells.text, cells.counts)))
    known = present(text)
    spellings = commonest(meanings.filter(known), text.filter(known), cells.counts[known])
    markers = cells.text.filter(~known).drop_null().to_pylist()
    reading = replace(reading, missing=(*reading.missing, *markers), spellings=spellings)
    return Cells(raw, reading, unicode_form="NFC").column(reading)


def check_classes(target: Column, *, declared: bool) -> None:
    """Refuse labels that are not classes. A target `declared` to be a category may look like a measurement."""
    title, counts = f'The target "{one_line(target.name)}"', target.counts()
    if len(counts) < 2:
        held = "only one class" if len(counts) else "no values"
        raise InputError(f"{title} has {held}. Choose a column with two classes or more.")
    if not declared and _is_continuous(target):
        raise InputError(
            f"{title} looks continuous, with {len(counts):,} different numbers, and dvfi is for classification. "
            "Group them into classes, or make it a category with --kind."
        )
    if len(counts) > limits.MAX_CLASSES:
        raise InputError(
            f"{title} has {len(counts):,} classes, and the limit is {limits.MAX_CLASSES:,}. Merge the rare ones."
        )
    if not declared and len(counts) > max(20, len(target.codes) / 2):
        raise InputError(
            f"{title} has {len(counts):,} classes in {len(target.codes):,} rows, like an identifier. "
            "Choose another column, or make it a category with --kind."
        )


def _is_continuous(target: Column) -> bool:
    numbers = read_numbers(pa.array(target.levels, pa.string()), ".").values
    if np.isnan(numbers).mean() > 0.1:
        return False
    counts = target.counts()
    if (numbers > np.floor(numbers)).any():
        return bool(len(counts) > 20 or np.median(counts) < 2)
    return bool(len(counts) > 20 and np.median(counts) < 5)
