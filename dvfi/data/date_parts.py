"""The ten numbers that the paper takes from a date."""

import numpy as np
from numpy.typing import NDArray
lazy import holidays

from dvfi.errors import InputError

type Dates = NDArray[np.datetime64]

PARTS = ("year", "quarter", "month", "week", "day", "hour", "minute", "day_of_week", "is_weekend", "is_holiday")


def years(dates: Dates) -> NDArray[np.int64]:
    return dates.astype("datetime64[Y]").astype(np.int64) + 1970


def date_parts(dates: Dates, holiday_country: str | None) -> list[NDArray[np.int64]]:
    """An array for each of `PARTS`. Weeks are ISO 8601's, and Monday is day 0."""
    days, day_of = np.unique(dates.astype("datetime64[D]"), return_inverse=True)
    months = days.astype("datetime64[M]")
    month = months.astype(np.int64) % 12
    day_of_week = (days.astype(np.int64) + 3) % 7  # 1970 began on a Thursday
    thursdays = days + (3 - day_of_week).astype("timedelta64[D]")  # a week belongs to the year of its Thursday
    hour, minute = np.divmod(dates.astype("datetime64[m]").astype(np.int64) % (24 * 60), 60)
    holiday = np.isin(days, holidays_in(holiday_country, years(days))) if holiday_country else np.zeros(len(days))
    return [
        years(days)[day_of],
        (month // 3 + 1)[day_of],
        (month + 1)[day_of],
        ((thursdays - thursdays.astype("datetime64[Y]")).astype(np.int64) // 7 + 1)[day_of],
        ((days - months).astype(np.int64) + 1)[day_of],
        hour,
        minute,
        day_of_week[day_of],
        (day_of_week >= 5).astype(np.int64)[day_of],
        holiday.astype(np.int64)[day_of],
    ]


def holidays_in(country: str, in_years: NDArray[np.int64]) -> Dates:
    """The country's public holidays in those years."""
    try:
        calendar = holidays.country_holidays(country.upper(), years=np.unique(in_years).tolist())
    except NotImplementedError:
        raise InputError(f'No holidays are known for "{country}". Set holiday_country to a code such as IE.') from None
    return np.array(list(calendar), dtype="datetime64[D]")
