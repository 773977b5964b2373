"""Synthetic hospital records in the shape of the paper's: a row for each day of each stay, in 152 columns.

Nothing here comes from a real patient. The outcome is drawn first, in the proportions of the paper's Table 1. The
columns in `SIGNAL` are then drawn given the outcome, independently of each other, and all others without regard to it.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dvfi.data.table import narrow
from dvfi.errors import InputError

TARGET = "discharge_outcome"
PAPER_ROWS = 938_296
DEFAULT_ROWS = 46_917  # 4,592 episodes, the size of the paper's sample
FEWEST_ROWS = 1_000

_PAPER_DUPLICATES = 57

_MEASURED = ("early_warning_score", "frailty_score", "comorbidity_index", "triage_category", "mobility", "care_need")
SIGNAL = frozenset(_MEASURED)

# Each outcome's episodes in Table 1, and how far it shifts each of the measured columns, in standard deviations.
_OUTCOMES = {
    "Home": (75_051, (0, 0, 0, 0, 0, 0)),
    "Nursing home": (5_596, (0, 1.6, 0, 0, 1.6, 1.6)),
    "Other hospital": (3_484, (1.6, 0, 1.6, 1.6, 0, 0)),
    "Died": (2_661, (1.6, 1.6, 1.6, 0, 0, 0)),
    "Convalescence": (2_139, (0, 0, 0, 1.6, 1.6, 1.6)),
    "Rehabilitation": (2_011, (1.6, 0, 0, 1.6, 1.6, 0)),
    "Hospice": (531, (0, 1.6, 1.6, 0, 0, 1.6)),
    "Left against advice": (363, (0, -1.6, -1.6, 1.6, 0, 0)),
}

# Columns of codes that hold for a whole episode: their prefix, how many codes there are, and the share left blank.
_CODED = {
    "admission_type": ("AT", 7, 0.0),
    "admission_source": ("AS", 12, 0.0),
    "specialty": ("SP", 45, 0.0),
    "consultant": ("CON", 300, 0.0),
    "insurer": ("INS", 6, 0.5),
    "diagnosis_group": ("DRG", 600, 0.02),
    **{f"diagnosis_{i:02}": ("ICD-", 900, 1 - 0.9**i) for i in range(1, 21)},
    **{f"procedure_{i:02}": ("PROC-", 400, 1 - 0.85**i) for i in range(1, 16)},
    **{f"assessment_{i:02}": ("GRADE-", 3 + i % 6, 0.1) for i in range(1, 24)},
}
_FLAG_RATES = np.geomspace(0.3, 0.0004, 42)
_N_EMPTY = 21
_BEDS_PER_WARD, _N_WARDS = 24, 32
_FIRST_DAY, _END_DAY = np.datetime64("2018-01-01"), np.datetime64("2022-03-01")
_DAY = 24 * 60  # minutes

_Arrays = dict[str, pa.Array]


def records(rows: int = DEFAULT_ROWS, seed: int = 0) -> pa.Table:
    """Exactly `rows` synthetic raw records. At `PAPER_ROWS` they hold 91,836 episodes and 57 duplicates."""
    if rows < FEWEST_ROWS:
        raise InputError(f"The synthetic hospital table needs {FEWEST_ROWS:,} rows or more. Raise dataset.rows.")
    rng = np.random.default_rng(seed)
    scale = rows / PAPER_ROWS
    outcome = _outcomes(rng, scale)
    n_episodes, n_days = len(outcome), rows - int(np.ceil(_PAPER_DUPLICATES * scale))
    lengths = rng.lognormal(0, 1, n_episodes)
    days = 1 + rng.multinomial(n_days - n_episodes, lengths / lengths.sum())
    admitted = np.sort(rng.integers((_END_DAY - _FIRST_DAY).astype(int) * _DAY, size=n_episodes))

    by_episode = {
        **_patients(rng, n_episodes),
        "episode_id": _codes("E", np.arange(n_episodes), n_episodes),
        **_dates(rng, admitted, days),
        **_signal(rng, outcome),
        **_background(rng, n_episodes),
        TARGET: _category(outcome, list(_OUTCOMES)),
    }
    episode = np.repeat(np.arange(n_episodes), days)
    by_day = _days(rng, episode, admitted)
    day = np.sort(np.concatenate([np.arange(n_days), rng.choice(n_days, rows - n_days, replace=False)]))
    columns = [*_taken(by_episode, episode[day]).items()]
    return pa.table(dict([*columns[:-1], *_taken(by_day, day).items(), columns[-1]]))


def _taken(columns: _Arrays, rows: NDArray[Any]) -> _Arrays:
    indices = pa.array(rows)
    return {name: values.take(indices) for name, values in columns.items()}


def _outcomes(rng: np.random.Generator, scale: float) -> NDArray[np.intp]:
    ends = np.rint(np.cumsum([episodes for episodes, _ in _OUTCOMES.values()]) * scale).astype(int)
    return rng.permutation(np.repeat(np.arange(len(ends)), np.diff(ends, prepend=0)))


def _patients(rng: np.random.Generator, n: int) -> _Arrays:
    """Patients are drawn with replacement, so some come back."""
    patients = {
        "patient_id": _codes("P", np.arange(n), n),
        "gender": _category(rng.integers(2, size=n), ["Female", "Male"]),
        "area_of_residence": _codes("AREA", _skewed(rng, 90, n), 90),
        "family_doctor": _codes("GP", rng.integers(4000, size=n), 4000),
        "age": pa.array(np.rint(16 + 84 * rng.beta(3, 2, n)).astype(np.int16)),
        "distance_km": pa.array(rng.lognormal(2.5, 1, n).round(1)),
    }
    return _taken(patients, rng.integers(n, size=n))


def _dates(rng: np.random.Generator, admitted: NDArray[Any], days: NDArray[Any]) -> _Arrays:
    n = len(admitted)
    last_midnight = (admitted // _DAY + days - 1) * _DAY
    discharged = rng.integers(np.maximum(admitted, last_midnight), last_midnight + _DAY)
    first_screen, last_screen = np.sort(rng.integers(admitted, discharged + 1, size=(2, n)), axis=0)
    unscreened = rng.random(n) < 0.6
    return {
        "referred": _times(admitted - rng.integers(60 * _DAY, size=n), blank=rng.random(n) < 0.3),
        "admitted": _times(admitted),
        "discharged": _times(discharged),
        "first_screen": _times(first_screen, blank=unscreened),
        "last_screen": _times(last_screen, blank=unscreened),
    }


def _signal(rng: np.random.Generator, outcome: NDArray[np.intp]) -> _Arrays:
    shifts = np.array([shift for _, shift in _OUTCOMES.values()])
    warning, frailty, comorbidity, triage, mobility, need = rng.normal(shifts[outcome]).T
    grades = [-0.8, 0, 0.8, 1.6, 2.4]
    columns = (
        pa.array(np.clip(np.rint(5 + 2.5 * warning), 0, 20).astype(np.int16)),
        pa.array(np.clip(35 + 12 * frailty, 0, 100).round(1)),
        pa.array(np.clip(4 + 1.5 * comorbidity, 0, None).round(1)),
        _codes("T", np.digitize(-triage, sorted(-grade for grade in grades)), len(grades) + 1),
        _codes("M", np.digitize(mobility, grades), len(grades) + 1),
        _codes("N", np.digitize(need, grades), len(grades) + 1),
    )
    return dict(zip(_MEASURED, columns, strict=True))


def _background(rng: np.random.Generator, n: int) -> _Arrays:
    columns = {
        "hospital": _category(np.zeros(n, dtype=int), ["Synthetic"]),
        "previous_admissions": pa.array(rng.geometric(0.35, n).astype(np.int16) - 1),
        "hours_waited": pa.array(rng.gamma(2, 4, n).round(1), mask=rng.random(n) < 0.25),
    }
    for name, (prefix, n_codes, blank) in _CODED.items():
        columns[name] = _codes(prefix, _skewed(rng, n_codes, n), n_codes, blank=rng.random(n) < blank)
    for i, rate in enumerate(_FLAG_RATES, start=1):
        unset = rng.permutation(n) >= max(1, round(rate * n))
        columns[f"alert_{i:02}"] = _category(np.zeros(n, dtype=int), ["Y"], blank=unset)
    return columns | {f"unused_{i:02}": pa.nulls(n, pa.string()) for i in range(1, _N_EMPTY + 1)}


def _days(rng: np.random.Generator, episode: NDArray[np.intp], admitted: NDArray[Any]) -> _Arrays:
    """What changes within a stay. A patient moves bed about once in eight days, and ward at every other move."""
    n = len(episode)
    day_of_stay = np.arange(n) - np.searchsorted(episode, episode)
    luck = np.where(day_of_stay == 0, 0, rng.random(n))
    ward = _skewed(rng, _N_WARDS, n)[np.cumsum(luck < 1 / 16) - 1]
    bed = ward * _BEDS_PER_WARD + rng.integers(_BEDS_PER_WARD, size=n)[np.cumsum(luck < 1 / 8) - 1]
    return {
        "census_date": pa.array(_FIRST_DAY + (admitted[episode] // _DAY + day_of_stay).astype("timedelta64[D]")),
        "ward": _codes("W", ward, _N_WARDS),
        "bed": _codes("B", bed, _N_WARDS * _BEDS_PER_WARD),
    }


def _skewed(rng: np.random.Generator, n_codes: int, size: int) -> NDArray[np.int64]:
    """A few common codes and many rare ones, as in Zipf's law."""
    weights = 1 / rng.permutation(np.arange(1, n_codes + 1))
    return rng.choice(n_codes, size, p=weights / weights.sum())


def _codes(prefix: str, codes: NDArray[Any], n_codes: int, blank: NDArray[np.bool_] | None = None) -> pa.Array:
    width = len(str(n_codes))
    return _category(codes, [f"{prefix}{code:0{width}}" for code in range(1, n_codes + 1)], blank)


def _category(codes: NDArray[Any], levels: Sequence[str], blank: NDArray[np.bool_] | None = None) -> pa.Array:
    return pa.DictionaryArray.from_arrays(pa.array(narrow(codes, len(levels)), mask=blank), pa.array(levels))


def _times(minutes: NDArray[Any], blank: NDArray[np.bool_] | None = None) -> pa.Array:
    return pa.array((_FIRST_DAY + minutes.astype("timedelta64[m]")).astype("datetime64[s]"), mask=blank)
