"""Decide each column's kind from its distinct cells and their counts, whatever the format or the order of the rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dvfi.data.cells import MARKERS, answers, matches, present, usual_spellings, without_markers
from dvfi.data.identifiers import numbers_identify, text_identifies
from dvfi.data.notes import cells_hold, note_on, title
from dvfi.data.raw import RawColumn, RawTable
from dvfi.data.table import Column, Kind, Table
from dvfi.data.values import Cells, Form, Reading
from dvfi.errors import InputError
from dvfi.text import one_line
from dvfi.threads import thread_map

# Below this many distinct cells a column, threads spend longer waiting for each other than they save.
_CELLS_FOR_THREADS = 2_000


class AmbiguousError(InputError):
    """A column that can be read in two ways, unless the rest of the table shows which."""


@dataclass(frozen=True, eq=False)
class Decision:
    """A typed column, how it was read, and what the user should know about that."""

    column: Column
    reading: Reading
    note: str | None = None


def decide_all(
    raw: RawTable, declared: Mapping[str, Kind], *, missing: Sequence[str] = (), dayfirst: bool | None = None
) -> list[Decision]:
    """Every column's decision. Those that show their decimal mark or day order settle those that do not."""
    given = Reading(dayfirst=dayfirst, missing=tuple(missing))

    def attempt(column: RawColumn) -> Decision | None:
        try:
            return decide(column, declared.get(column.name), given)
        except AmbiguousError:
            return None

    large = sum(len(column.cells) for column in raw) > _CELLS_FOR_THREADS * len(raw.columns)
    decisions = thread_map(attempt, raw.columns, pa.cpu_count() if large else 1)
    marks = {decision.reading.mark for decision in decisions if decision} - {None}
    orders = {decision.reading.dayfirst for decision in decisions if decision} - {None}
    settled = replace(given, dayfirst=next(iter(orders)) if len(orders) == 1 else dayfirst)

    def retry(column: RawColumn) -> Decision:
        cells, kind = Cells(column, given), declared.get(column.name)
        doubt = cells.numbers.doubt
        mark = _usual_mark(doubt, marks, raw.separator)
        if mark or not doubt or not matches(cells.unmarked, f"[{doubt}]")[~np.isnan(cells.floats)].all():
            return decide(column, kind, replace(settled, mark=mark))
        # With the mark in every cell, either reading gives the same valuation.
        mark = doubt if raw.separator == ";" else "."
        role = "the decimal mark" if mark == doubt else "a thousands separator"
        note = f'{title(column.name)} is read with "{doubt}" as {role}. The other reading differs only in scale.'
        return replace(decide(column, kind, replace(settled, mark=mark)), note=note)

    return [decision or retry(column) for column, decision in zip(raw, decisions, strict=True)]


def _usual_mark(doubt: str | None, shown: set[str | None], separator: str | None) -> str | None:
    """The decimal mark for "1.234" or "1,234": that of the other columns, or else what the separator suggests."""
    if doubt == "." and separator == ",":
        return "."
    if len(shown) == 1:
        return next(iter(shown))
    return "." if separator == "," or (doubt == "." and separator != ";") else None


def decide(raw: RawColumn, declared: Kind | None, given: Reading) -> Decision:
    """One column's decision. `given` holds the missing markers, and the decimal mark and day order if known."""
    cells = Cells(raw, given)
    form = _declared_form(cells, declared) if declared else _form(cells)
    reading = replace(given, form=form)
    if form is Form.NUMBERS and declared in (None, Kind.NUMBER):
        reading = replace(reading, mark=_mark(cells))
    elif form is Form.DATES or declared is Kind.DATE:
        reading = replace(reading, dayfirst=_day_order(cells))
    elif form is Form.TEXT and declared is None and not _text_identifies(cells):
        reading = replace(reading, spellings=usual_spellings(cells.text, cells.counts))

    reading = replace(reading, kind=declared or _kind(cells, reading))
    column = cells.column(reading)
    if declared is Kind.FLAG and len(column.levels) > 2:
        raise InputError(
            f"{title(raw.name)} has {len(column.levels):,} values, and a flag has two. Make it a category."
        )
    return Decision(column, reading, None if declared else note_on(cells, reading))


def conform(raw: RawTable, like: Mapping[str, Reading]) -> Table:
    """The columns named in `like`, read as earlier rows were. A cell that does not fit its column is missing."""
    columns = {column.name: column for column in raw}
    if absent := [name for name in like if name not in columns]:
        raise InputError(one_line(f'No column "{absent[0]}" in {raw.source}. Give the columns that were fitted on.'))
    return Table(tuple(Cells(columns[name], how).column(how) for name, how in like.items()), raw.n_rows)


def _form(cells: Cells) -> Form:
    if cells.is_numeric:
        return Form.NUMBERS
    if cells.is_dated:
        return Form.DATES
    if cells.may_be_measured:
        seems_dated = matches(cells.unmarked[:16], r"\d[-/:]\d").any()  # then the parser of numbers would be wasted
        if seems_dated and _mostly(cells, cells.dates.values):
            return Form.DATES
        if _mostly(cells, cells.numbers.values, cells.numbers.bounds):
            return Form.CODES if cells.are_codes else Form.NUMBERS
        if _mostly(cells, cells.dates.values):
            return Form.DATES
        if _mostly(cells, cells.hours):
            return Form.HOURS
    return Form.ANSWERS if _are_answers(cells) else Form.TEXT


def _are_answers(cells: Cells) -> bool:
    """Whether every cell is yes, no or a missing marker. One answer beside "NA" may be two codes ("N", "NA")."""
    text = without_markers(cells.text, MARKERS)
    found = answers(text)
    if found.null_count > text.null_count:
        return False
    kinds_of_answer = len(found.drop_null().unique())
    return kinds_of_answer != 1 or text.null_count == cells.text.null_count or not matches(text, "^.$").any()


def _mostly(cells: Cells, values: NDArray[Any], bounds: NDArray[np.bool_] | None = None) -> bool:
    """Whether the cells are these numbers or dates, but for a few strays ("refused", "<5", a slip of the hand)."""
    strays = cells.strays(values)
    odd = strays if bounds is None else strays | bounds
    read = int((~np.isnan(values) & ~odd).sum())
    if not read or not odd.any():
        return read > 0
    # Many strays with digits in them ("V57" among 250 and 401) are what a column of codes looks like.
    with_digits = int(matches(cells.unmarked.filter(strays), r"\d").sum())
    if with_digits > max(1, read / 50) or strays.sum() - with_digits > max(3, read / 50):
        return False
    return read >= 10 or bool(read > odd.sum() and cells.counts[odd].sum() <= len(cells.raw.codes) / 20)


def _declared_form(cells: Cells, kind: Kind) -> Form:
    if kind is Kind.DATE:
        _refuse_strays(cells, cells.declared_dates.values, "dates")
        return Form.NUMBERS if not cells.is_dated and not np.isnan(cells.floats).all() else Form.DATES
    form = _form(cells)
    if kind is Kind.NUMBER:
        if form not in (Form.ANSWERS, Form.HOURS):
            form = Form.NUMBERS
        if form is not Form.ANSWERS:
            _refuse_strays(cells, cells.parsed(form), "numbers")
        return form
    if form is Form.NUMBERS and not cells.are_plain_numbers:
        return Form.TEXT
    return Form.TEXT if form in (Form.DATES, Form.HOURS) else form


def _refuse_strays(cells: Cells, values: NDArray[Any], what: str) -> None:
    if (strays := cells.strays(values)).any():
        raise InputError(
            f"{title(cells.raw.name)} cannot be read as {what}: {cells_hold(cells, strays)} something else, "
            f"first in data row {strays[cells.raw.codes].argmax() + 1:,}. Correct the column, or give it another kind."
        )


def _mark(cells: Cells) -> str | None:
    if doubt := cells.numbers.doubt:
        raise AmbiguousError(
            f'{title(cells.raw.name)} is ambiguous: its "{doubt}" may mark decimals or thousands, and no other column '
            "shows which. Export it with decimal points, no thousands separators, and commas between cells."
        )
    return cells.numbers.mark or cells.reading.mark


def _day_order(cells: Cells) -> bool | None:
    if cells.is_numeric:
        return cells.reading.dayfirst
    if cells.dates.mixed:
        raise InputError(
            f"{title(cells.raw.name)} has some dates with the day first and some with the month first. "
            "Write them in one way, or make it a category with --kind."
        )
    if cells.dates.ambiguous:
        raise AmbiguousError(
            f"{title(cells.raw.name)} has dates whose day and month cannot be told apart. "
            "Give --dayfirst or --monthfirst (dayfirst=True or False in Python)."
        )
    return cells.reading.dayfirst if cells.dates.dayfirst is None else cells.dates.dayfirst


def _kind(cells: Cells, reading: Reading) -> Kind:
    if reading.form is Form.DATES:
        return Kind.DATE
    if reading.form is Form.HOURS:
        return Kind.NUMBER
    if reading.form is Form.NUMBERS:
        return _numeric_kind(cells)
    labels = cells.labels(reading)
    distinct = len(labels.drop_null().unique())
    if distinct == 2 or (distinct == 1 and labels.null_count):
        return Kind.FLAG
    return Kind.IDENTIFIER if _text_identifies(cells) else Kind.CATEGORY


def _numeric_kind(cells: Cells) -> Kind:
    """Two numbers stay numbers. As the codes 1 and 2, a 0/1 column set in one of N rows would lose its CoV of √N."""
    known = ~np.isnan(cells.floats)
    levels = np.unique(cells.floats[known])
    if not len(levels):
        return Kind.CATEGORY
    if len(levels) == 1 and not known.all():
        return Kind.FLAG
    if len(levels) >= 3 and numbers_identify(cells.raw.name, levels, int(cells.counts[known].sum())):
        return Kind.IDENTIFIER
    return Kind.NUMBER


def _text_identifies(cells: Cells) -> bool:
    distinct = len(cells.text.drop_null().unique())
    filled = int(cells.counts[present(cells.text)].sum())
    return distinct >= 3 and text_identifies(cells.raw.name, distinct, filled, len(cells.raw.codes))
