"""Dates as people write them. A time keeps the hour on its own clock: a zone or offset is left off."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dvfi.data.cells import Floats, blank_out, cast_all, digits, extract, matches, present, respell
from dvfi.data.numbers import CLOCK, microseconds

type Moments = NDArray[np.datetime64]

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
CALENDAR_WORDS = _MONTHS + _WEEKDAYS
_NAME = (
    r"(?P<month>(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?))\.?"
)
_DAY, _MONTH, _YEAR = r"(?P<day>\d\d?)", r"(?P<month>\d\d?)", r"(?P<year>\d{4}|\d\d)"
_FULL_YEAR, _ORDINAL = r"(?P<year>\d{4})", r"(?:st|nd|rd|th|\.)?"
_WEEKDAY = rf"(?:(?i:{'|'.join(_WEEKDAYS)})[a-z]*,? )?"
_TIME = rf"(?:(?:[T:]|,? +){CLOCK} ?(?:Z|[A-Z]{{3,4}})? ?(?:[-+]\d\d?(?::?\d\d){{0,2}})?)?"

_EITHER_ORDER = rf"{_DAY}(?:[-/]|\. ?){_MONTH}(?:[-/]|\. ?){_YEAR}"
_SPELLINGS = (
    rf"{_FULL_YEAR}[-/.年]{_MONTH}[-/.月]{_DAY}日?",
    _EITHER_ORDER,
    rf"{_DAY}{_ORDINAL}[-/ ]?{_NAME},?[-/ ]?{_YEAR}",
    rf"{_NAME}[-/ ]{_DAY}{_ORDINAL}(?:, ?|[-/ ]){_YEAR}",
    rf"{_FULL_YEAR}[-/ ]{_NAME}[-/ ]{_DAY}",
    r"(?P<year>(?:19|20)\d\d)-(?P<month>\d\d)",
    rf"{_NAME}[-/ ]{_FULL_YEAR}",
)
_OFFSET = r":\d\d[.\d]* ?[-+][0:]*[1-9][\d:]*$"
_VERSION = r"^(?:\d\.\d\d?|\d\d\.\d)\.\d\d$"
_LOCAL_TIME = "is read in local time, as written: its offsets from UTC are left off."
_SHORT_YEARS = "has two-digit years, read as 1969 to 2068. If some are earlier, export it with four digits."
_SPREADSHEET_EPOCH = np.datetime64("1899-12-30", "us")
_NO_DATE = np.datetime64("NaT", "us")


@dataclass(frozen=True)
class Dates:
    """Each cell's moment, or NaT if it is no date.

    `dayfirst` is the order, where the cells show it. They are `ambiguous` if both orders fit and give different dates,
    and `mixed` if some fit only one order and some only the other. `caveat` is what else the user should know.
    """

    values: Moments
    dayfirst: bool | None = None
    ambiguous: bool = False
    mixed: bool = False
    caveat: str | None = None


def read_dates(text: pa.Array, dayfirst: bool | None) -> Dates:
    """The cells as dates, in any mix of spellings. `dayfirst` is the order where they do not show it."""
    if (iso := cast_all(pc.ascii_rtrim(text, "Z"), pa.timestamp("us"))) is not None:
        return Dates(iso.to_numpy(zero_copy_only=False))

    values = np.full(len(text), _NO_DATE)
    shown, ambiguous, mixed = None, False, False
    caveat = _LOCAL_TIME if matches(text, _OFFSET).any() else None
    waiting = blank_out(text, matches(text, _VERSION))
    for spelling in _SPELLINGS:
        pattern = f"^{_WEEKDAY}{spelling}{_TIME}$"
        if not (found := matches(waiting, pattern)).any():
            continue
        parts = extract(waiting.filter(found), pattern)
        year, month, day = _calendar(parts)
        if matches(parts["year"], r"^[3-6]\d$").any():
            caveat = _SHORT_YEARS
        if spelling == _EITHER_ORDER:
            day_leads, month_leads = ((day > 12) & (month <= 12)).any(), ((month > 12) & (day <= 12)).any()
            shown = None if day_leads == month_leads else bool(day_leads)
            mixed = bool(day_leads and month_leads)
            ambiguous = shown is None and dayfirst is None and bool(((day != month) & (day <= 12)).any())
            swap = (month > 12) if mixed else (dayfirst if shown is None else shown) is False
            day, month = np.where(swap, month, day), np.where(swap, day, month)
        values[found] = _midnight(year, month, day) + microseconds(parts).astype("timedelta64[us]")
        waiting = blank_out(waiting, found)
        if not present(waiting).any():
            break
    return Dates(values, shown, ambiguous, mixed, caveat)


def dates_from_numbers(numbers: Floats) -> Moments:
    """YYYYMMDD, a year alone, or a spreadsheet's count of days (from 1927 to 2173), as dates."""
    values = np.full(len(numbers), _NO_DATE)
    whole = numbers == np.floor(numbers)
    packed = np.where(whole & (numbers >= 1000) & (numbers < 3000), numbers * 10_000 + 101, numbers)
    found = whole & (packed >= 1e7) & (packed < 1e8)
    values[found] = _midnight(packed[found] // 10_000, packed[found] // 100 % 100, packed[found] % 100)
    serial = (numbers >= 10_000) & (numbers < 100_000)
    values[serial] = _SPREADSHEET_EPOCH + np.round(numbers[serial] * 86_400).astype("timedelta64[s]")
    return values


def look_like_dates(name: str, numbers: Floats) -> bool:
    """Whether bare numbers are all days from 2000 to 2039, or else all valid dates under a name that says so."""
    known = numbers[~np.isnan(numbers)]
    if len(known) < 5 or known.min() < 10_000 or np.isnat(dates := dates_from_numbers(known)).any():
        return False
    recent = dates.min() >= np.datetime64("2000") and dates.max() < np.datetime64("2040")
    return bool(recent or re.search("date|timestamp|dob", name, re.IGNORECASE))


def _calendar(parts: dict[str, pa.Array]) -> tuple[Floats, Floats, Floats]:
    year = digits(parts["year"])
    year = np.where(matches(parts["year"], "^..$"), year + np.where(year < 69, 2000, 1900), year)  # as POSIX does
    short_name = pc.ascii_lower(pc.utf8_slice_codeunits(parts["month"], 0, 3))
    month = digits(respell(short_name, {name: str(number) for number, name in enumerate(_MONTHS, 1)}))
    return year, month, digits(parts["day"]) if "day" in parts else np.ones(len(year))


def _midnight(year: Floats, month: Floats, day: Floats) -> Moments:
    """The start of each day, or NaT if the calendar has no such day."""
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    real = (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    return np.where(real, days.astype("datetime64[us]"), _NO_DATE)
