"""Turn columns into features: dates into their parts, and categories into ordinal codes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
lazy import pandas as pd

from dvfi.data.date_parts import PARTS, date_parts, years
from dvfi.data.features import Feature
from dvfi.data.levels import used_levels
from dvfi.data.table import MISSING, Column, Kind, Table, narrow

HUGE = 1e14  # models compute in float32, which must hold the square of a few times this


@dataclass(frozen=True, eq=False)
class Encoder:
    """What the training rows decide about features. It holds their categories, so it is as private as they are."""

    names: dict[str, tuple[str, ...]]  # each column's features
    categories: dict[str, NDArray[Any]]  # the values that have the codes 1, 2, 3...
    missing_years: dict[str, int]  # for each date that is expanded, the year of a missing one
    ranges: dict[str, tuple[float, float]]  # of each number's values that are not huge
    holiday_country: str | None = None

    @classmethod
    def learn(cls, table: Table, *, holiday_country: str | None = None, expand_dates: bool = True) -> Self:
        """Without `expand_dates`, a date is one number: the days since 1970."""
        names, categories, missing_years, ranges = {}, {}, {}, {}
        taken = set(table.names)
        for column in table:
            features: tuple[str, ...] = (column.name,)
            if column.kind == Kind.NUMBER:
                ranges[column.name] = _ordinary_range(_seen(column))
            elif column.kind != Kind.DATE:
                categories[column.name] = _seen(column)
            elif expand_dates:
                earliest = years(_seen(column)[:1])
                missing_years[column.name] = int(earliest[0]) - 1 if len(earliest) else -1
                features = tuple(_unused_name(f"{column.name}.{part}", taken) for part in PARTS)
            names[column.name] = features
        return cls(names, categories, missing_years, ranges, holiday_country)

    def features(self, table: Table) -> list[Feature]:
        """The features of whichever learnt columns `table` holds, in the order learnt, with their true values."""
        columns = {column.name: column for column in table}
        return [feature for name in self.names if name in columns for feature in self._encode(columns[name])]

    def matrix(self, table: Table) -> pd.DataFrame:
        """The same features for a model: float64, NaN for a missing number, and nothing huge."""
        features = self.features(table)
        values = np.empty((len(features), table.n_rows))
        for row, feature in zip(values, features, strict=True):
            row[:] = _bounded(feature.levels, *self.ranges.get(feature.name, (0, 0)))[feature.codes]
        return pd.DataFrame(values.T, columns=[feature.name for feature in features], copy=False)

    def _encode(self, column: Column) -> Iterator[Feature]:
        if column.name in self.categories:
            yield _category(column, self.categories[column.name])
        elif column.name in self.missing_years:
            yield from self._date_parts(column)
        elif column.kind == Kind.DATE:
            days = (column.levels - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
            yield _looked_up(column.name, column.name, Kind.NUMBER, np.append(days, np.nan), column.codes)
        else:
            yield _number(column)

    def _date_parts(self, column: Column) -> Iterator[Feature]:
        codes = column.codes.astype(np.intp)  # once, not in each of the ten look-ups
        parts = date_parts(column.levels, self.holiday_country)
        for name, part, values in zip(self.names[column.name], PARTS, parts, strict=True):
            missing = self.missing_years[column.name] if part == "year" else -1
            yield _looked_up(name, column.name, Kind.DATE, np.append(values, missing), codes)


def _seen(column: Column) -> NDArray[Any]:
    used = used_levels(column)
    return column.levels if used.all() else column.levels[used]


def _unused_name(name: str, taken: set[str]) -> str:
    while name in taken:
        name += "_"
    taken.add(name)
    return name


def _category(column: Column, known: NDArray[Any]) -> Feature:
    if column.levels is known:
        codes = narrow(column.codes, len(known)) + 1
    else:
        code_of = {value: code for code, value in enumerate(known, start=1)}
        codes = narrow(np.array([*(code_of.get(value, 0) for value in column.levels), 0]), len(known))[column.codes]
    return Feature(column.name, column.name, column.kind, codes, np.arange(len(known) + 1.0), missing=0)


def _number(column: Column) -> Feature:
    last = len(column.levels)
    codes = np.where(column.codes == MISSING, last, narrow(column.codes, last))
    return Feature(column.name, column.name, Kind.NUMBER, codes, np.append(column.levels, np.nan), missing=last)


def _looked_up(name: str, column: str, kind: Kind, values: NDArray[Any], codes: NDArray[Any]) -> Feature:
    """The feature `values[codes]`. The last value is that of a missing cell, which is where MISSING points."""
    levels = np.unique(values)
    new_codes = narrow(np.searchsorted(levels, values), len(levels))
    return Feature(name, column, kind, new_codes.take(codes), levels.astype(np.float64), missing=int(new_codes[-1]))


def _ordinary_range(values: NDArray[np.float64]) -> tuple[float, float]:
    ordinary = values[np.abs(values) <= HUGE]
    return (ordinary.min(), ordinary.max()) if len(ordinary) else (0, 0)


def _bounded(values: NDArray[np.float64], low: float, high: float) -> NDArray[np.float64]:
    """Huge values move to just outside the range of the others, in their order, so that they cannot swamp a scaler."""
    huge = np.abs(values) > HUGE
    if not huge.any():
        return values
    beyond = np.minimum(0.1 + np.log(np.abs(values[huge]) / HUGE) / 1000, 1) * (high - low or abs(high) or 1)
    bounded = values.copy()
    bounded[huge] = np.where(values[huge] > 0, high + beyond, low - beyond)
    return bounded
