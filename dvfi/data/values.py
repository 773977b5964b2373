"""What a column's cells hold: numbers, times, dates, answers, codes or text."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dvfi.data import cells
from dvfi.data.cells import Floats, Mask
from dvfi.data.dates import CALENDAR_WORDS, Dates, dates_from_numbers, read_dates
from dvfi.data.levels import sorted_values
from dvfi.data.numbers import Numbers, are_codes, read_hours, read_numbers, spell_numbers
from dvfi.data.raw import LARGEST_EXACT, RawColumn
from dvfi.data.table import MISSING, Column, Kind, narrow

_MEASURED = rf"^\d|^[-+]?(?i:inf)|^(?:[^A-Za-z]|(?i:{'|'.join(CALENDAR_WORDS)})).*\d"


class Form(StrEnum):
    NUMBERS = "numbers"
    HOURS = "hours"
    DATES = "dates"
    ANSWERS = "answers"
    CODES = "codes"
    TEXT = "text"


@dataclass(frozen=True)
class Reading:
    """How a column is read: all that is needed to read more of its rows in the same way."""

    kind: Kind = Kind.CATEGORY
    form: Form = Form.TEXT
    mark: str | None = None
    dayfirst: bool | None = None
    missing: tuple[str, ...] = ()
    spellings: Mapping[str, str] = field(default_factory=dict)


@dataclass(eq=False)
class Cells:
    """A column's distinct cells in each form that they might have, worked out when first asked for.

    Typed numbers and dates skip the text, and give what their text would give.
    """

    raw: RawColumn
    reading: Reading
    unicode_form: Literal["NFC", "NFKC"] = "NFKC"

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        return self.raw.counts()

    @cached_property
    def text(self) -> pa.Array:
        return cells.tidy(self.raw.text(), self.reading.missing, self.unicode_form)

    @cached_property
    def unmarked(self) -> pa.Array:
        """The text, with every usual marker of a missing number or date taken as missing."""
        return cells.without_markers(self.text, cells.MARKERS + cells.MARKER_WORDS)

    @cached_property
    def may_be_measured(self) -> bool:
        """Whether any cell could be a number, a time or a date: one small pattern, which spares most text the rest."""
        return bool(cells.matches(self.unmarked, _MEASURED).any())

    @cached_property
    def is_numeric(self) -> bool:
        """Whether the source holds numbers that a float64 holds too. A float32 stands for its shortest decimal."""
        source = self.raw.cells
        if pa.types.is_integer(source.type):
            return all(abs(end or 0) < LARGEST_EXACT for end in pc.min_max(source).as_py().values())
        return source.type == pa.float64()

    @property
    def is_dated(self) -> bool:
        return pa.types.is_timestamp(self.raw.cells.type) or pa.types.is_date(self.raw.cells.type)

    @cached_property
    def numbers(self) -> Numbers:
        if self.is_numeric:
            return Numbers(self.raw.cells.cast(pa.float64()).to_numpy(zero_copy_only=False))
        return read_numbers(self.unmarked, self.reading.mark)

    @cached_property
    def floats(self) -> Floats:
        """The numbers, less those that the user calls missing: "999" then covers 999.0 too."""
        values = self.numbers.values + 0.0  # which makes -0.0 into 0.0
        if self.reading.missing:
            values[np.isin(values, read_numbers(pa.array(self.reading.missing), ".").values)] = np.nan
        return values

    @cached_property
    def hours(self) -> Floats:
        return read_hours(self.unmarked)

    @cached_property
    def dates(self) -> Dates:
        if not self.is_dated:
            return read_dates(self.unmarked, self.reading.dayfirst)
        source = self.raw.cells
        local = pc.local_timestamp(source) if getattr(source.type, "tz", None) else source
        values = local.to_numpy(zero_copy_only=False).astype("datetime64[us]")
        if self.reading.missing:
            markers = read_dates(pa.array(self.reading.missing), None).values
            values[np.isin(values, markers)] = np.datetime64("NaT", "us")
        return Dates(values)

    @cached_property
    def declared_dates(self) -> Dates:
        """The dates of a column that is known to hold them, in which a bare number is one too."""
        if self.is_dated:
            return self.dates
        bare = dates_from_numbers(self.floats)
        if self.is_numeric:
            return Dates(bare)
        return replace(self.dates, values=np.where(np.isnat(self.dates.values), bare, self.dates.values))

    @cached_property
    def are_codes(self) -> bool:
        return not self.is_numeric and are_codes(self.unmarked, self.numbers.values)

    @property
    def are_plain_numbers(self) -> bool:
        """Whether the cells are all numbers, with no stray, limit, unit or doubt that their values would hide."""
        return self.is_numeric or cells.cast_all(self.unmarked, pa.float64()) is not None

    def parsed(self, form: Form) -> NDArray[Any]:
        """The cells as dates, hours or numbers."""
        if form is Form.DATES:
            return self.dates.values
        return self.hours if form is Form.HOURS else self.numbers.values

    def strays(self, values: NDArray[Any]) -> Mask:
        """The cells that hold something, yet gave none of these numbers or dates."""
        if self.is_dated and values.dtype.kind == "M":
            return np.zeros(len(values), dtype=bool)
        return np.isnan(values) & (~np.isnan(self.floats) if self.is_numeric else cells.present(self.unmarked))

    def column(self, reading: Reading) -> Column:
        """The typed column that this reading gives."""
        if reading.kind is Kind.DATE:
            dates = self.declared_dates if reading.form is Form.NUMBERS else self.dates
            places, levels = sorted_values(dates.values)
        elif reading.kind is Kind.NUMBER:
            places, levels = sorted_values(self._measurements(reading.form))
        else:
            places, levels = _sorted_text(self.labels(reading))
        return Column(self.raw.name, reading.kind, narrow(places, len(levels)).take(self.raw.codes), levels)

    def labels(self, reading: Reading) -> pa.Array:
        """The cells as the levels of a category, flag or identifier."""
        match reading.form:
            case Form.NUMBERS:
                return spell_numbers(self.floats)
            case Form.CODES:
                return self.unmarked
            case Form.ANSWERS:
                return cells.answers(self.text)
            case _:
                return cells.respell(self.text, reading.spellings)

    def _measurements(self, form: Form) -> Floats:
        if form is Form.ANSWERS:
            return pc.equal(cells.answers(self.text), "yes").cast(pa.float64()).to_numpy(zero_copy_only=False)
        return self.hours if form is Form.HOURS else self.floats


def _sorted_text(text: pa.Array) -> tuple[NDArray[np.intp], NDArray[np.object_]]:
    coded = text.dictionary_encode()
    order = pc.sort_indices(coded.dictionary).to_numpy()
    rank = np.full(len(order) + 1, MISSING)
    rank[order] = np.arange(len(order))
    levels = coded.dictionary.take(order).to_numpy(zero_copy_only=False)
    return rank[coded.indices.fill_null(MISSING).to_numpy()], levels
