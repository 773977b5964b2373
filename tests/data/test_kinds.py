import datetime as dt
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dvfi.data.kinds import conform
from dvfi.data.read import from_frame
from dvfi.errors import InputError
from tests.data.columns import cells
from tests.data.files import contents, read, saved

RNG = np.random.default_rng(0)


def as_text(**columns):
    return pd.DataFrame({name: [str(cell) for cell in column] for name, column in columns.items()})


def typed(column, name="c", **options):
    return contents(read(as_text(**{name: column}), **options))[name]


@pytest.mark.parametrize("marker", ["?", "NA", "N/A", "null", "#DIV/0!", "", "  "])
def test_a_marker_among_numbers_is_missing(marker):
    assert typed([1.5, marker, 3]) == ("number", [1.5, None, 3])


def test_none_and_na_among_text_are_values_unless_declared_missing():
    assert typed(["None", "NA", "High", ""]) == ("category", ["None", "NA", "High", None])
    assert typed(["None", "NA", "High", "Low"], missing=["NA"])[1] == ["None", None, "High", "Low"]


def test_a_declared_marker_covers_each_spelling_of_its_number():
    assert typed(["999", "999.0", "1", "2"], missing=["999"]) == ("number", [None, None, 1, 2])


@pytest.mark.parametrize("codes", [["007", "07", "7"], [str(2**53 + i) for i in range(3)]])
def test_codes_that_a_float_would_merge_keep_their_identity(codes):
    assert typed(codes) == ("category", codes)


@pytest.mark.parametrize(
    ("column", "values"),
    [
        (["1e3", "-inf", "1e999"], [1000, -math.inf, math.inf]),
        (["1 234,5", "2,25", "3"], [1234.5, 2.25, 3]),
        (["$950", "$12,500", "$1,200"], [950, 12500, 1200]),
        (["950 €", "12.500 €", "1.200 €"], [950, 12500, 1200]),
        (["1,234,567", "12,34,567", "1'234"], [1234567, 1234567, 1234]),
        (["−1.5", "(2.5)", "3.5-"], [-1.5, -2.5, -3.5]),
        (["5 kg", "6.5 kg", "7"], [5, 6.5, 7]),
        (["5%", "１２%", "0.5%"], [5, 12, 0.5]),
        (["12:30 am", "1:15 PM", "23:00:00"], [0.5, 13.25, 23]),
    ],
)
def test_numbers_are_read_as_people_write_them(column, values):
    assert typed(column) == ("number", values)


def test_small_prices_are_not_taken_for_thousands():
    with pytest.raises(InputError, match="ambiguous"):
        typed(["3 €", "3,459 €", "2,999 €"])


def test_a_zone_of_one_digit_is_left_off():
    assert typed(["2024/03/05 2:07:09 PM GMT+1", "2024/03/06 9:00:00 AM GMT-5"]) == (
        "date",
        [dt.datetime(2024, 3, 5, 14, 7, 9), dt.datetime(2024, 3, 6, 9)],
    )


@pytest.mark.parametrize("column", [["5 kg", "6 lb", "7 kg"], ["1-5", "6-10", "11-20"], ["1.2.10", "1.3.11", "2.0.12"]])
def test_rival_units_ranges_and_versions_stay_text(column):
    assert typed(column) == ("category", column)


def test_a_stray_word_or_limit_leaves_a_measurement_a_number_and_is_reported():
    labelled = read(as_text(c=[*np.arange(20) / 4, "SECRET", "<0.1"]))
    assert cells(labelled.table["c"])[-3:] == [4.75, None, 0.1]
    assert "1 cell holds something else" in labelled.notes[0]
    assert "SECRET" not in labelled.notes[0]


def test_numbers_among_many_codes_are_text_and_are_reported():
    labelled = read(as_text(c=[*range(250, 270), "V57", "E88", "V45"] * 3))
    assert labelled.table["c"].kind == "category"
    assert "9 cells hold something other than a number" in labelled.notes[0]


def test_another_column_settles_a_doubtful_decimal_mark(tmp_path):
    assert contents(read(saved(tmp_path, "a;b\n1.234;0,5\n999;1\n")))["a"][1] == [1234, 999]
    assert contents(read(saved(tmp_path, "a;b\n1.234;0.5\n999;1\n")))["a"][1] == [1.234, 999]
    with pytest.raises(InputError, match="decimals or thousands"):
        read(saved(tmp_path, "a;b\n1.234;x\n999;z\n"))


@pytest.mark.parametrize(
    ("separator", "values", "role"), [(";", [1.234, 2.5], "the decimal mark"), ("\t", [1234, 2500], "a thousands")]
)
def test_a_doubtful_comma_in_every_cell_follows_the_separator_and_is_reported(tmp_path, separator, values, role):
    labelled = read(saved(tmp_path, "a;b\n1,234;x\n2,500;z\n".replace(";", separator)))
    assert cells(labelled.table["a"]) == values
    assert f'"," as {role}' in labelled.notes[0]


@pytest.mark.parametrize(
    "pattern",
    [
        *("%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%dT%H:%M:%S.%f+02:00", "%Y/%m/%d %H:%M", "%d.%m.%Y %H:%M"),
        *("%d/%m/%y %H:%M", "%m/%d/%Y %I:%M %p", "%d-%b-%y %H:%M", "%a, %d %B %Y %H:%M", "%b %d, %Y %H:%M"),
        "%d%b%Y:%H:%M:%S",
    ],
)
@given(st.lists(st.datetimes(dt.datetime(1969, 1, 1), dt.datetime(2068, 1, 1)), max_size=5))
def test_dates_are_read_back_from_each_usual_spelling(pattern, moments):
    moments = [dt.datetime(2024, 1, 31), *(moment.replace(second=0, microsecond=0) for moment in moments)]
    assert typed([moment.strftime(pattern) for moment in moments]) == ("date", moments)


def test_day_and_month_are_settled_by_the_setting_or_another_column_and_never_guessed():
    unclear = ["01/02/2024", "03/04/2024"]
    with pytest.raises(InputError, match="--dayfirst or --monthfirst"):
        typed(unclear)
    assert typed(unclear, dayfirst=True)[1][0] == dt.datetime(2024, 2, 1)
    assert typed(unclear, dayfirst=False)[1][0] == dt.datetime(2024, 1, 2)
    assert contents(read(as_text(a=unclear, b=["12/31/2024"] * 2)))["a"][1][0] == dt.datetime(2024, 1, 2)
    with pytest.raises(InputError, match="some with the month first"):
        typed(["31/01/2024", "01/31/2024"])


@pytest.mark.parametrize("first", [20240101, 45292])
def test_bare_numbers_are_dates_only_when_declared_and_the_user_is_told(first):
    column = range(first, first + 10, 2)
    assert "If they are dates" in read(as_text(c=column)).notes[0]
    assert typed(column, kinds={"c": "date"}) == ("date", [dt.datetime(2024, 1, day) for day in (1, 3, 5, 7, 9)])


def test_a_doubtful_century_is_reported():
    assert "two-digit years" in read(as_text(born=["25/03/45", "26/04/72"])).notes[0]


@pytest.mark.parametrize(
    ("name", "column", "kind"),
    [
        ("n", RNG.permutation(200) + 1, "identifier"),
        ("n", RNG.choice(600, 300, replace=False), "identifier"),
        ("patient_nbr", RNG.integers(10**7, size=100).repeat(3), "identifier"),
        ("ticket", [f"T-{i}" for i in range(50)], "identifier"),
        ("area", RNG.integers(20_000, 250_000, 2000), "number"),
        ("weight", RNG.normal(70, 9, 200), "number"),
        ("uric_acid", RNG.integers(100, 900, 300), "number"),
        ("year", range(1950, 2020), "number"),
        ("ward_id", [f"W{i % 6}" for i in range(200)], "category"),
        ("alert", ["Y", "", "", ""], "flag"),
    ],
)
def test_row_numbers_and_codes_identify_but_measurements_do_not(name, column, kind):
    assert typed(column, name)[0] == kind


def test_spellings_of_one_word_are_one_value_but_short_codes_keep_their_case():
    assert typed(["Home", "Home", "home.", "O'Neil", "O'Neil", "O’Neil"])[1] == ["Home"] * 3 + ["O'Neil"] * 3
    assert typed(["Aa", "AA", "aa"])[1] == ["Aa", "AA", "aa"]


def test_a_declared_kind_wins():
    assert typed([1, 2.0, 10], kinds={"c": "category"}) == ("category", ["1", "2", "10"])
    assert typed(["007", "010"], kinds={"C": "Number"}) == ("number", [7, 10])
    assert typed(["yes", "no"], kinds={"c": "number"}) == ("number", [1, 0])


@pytest.mark.parametrize(
    ("kind", "message"),
    [("number", "first in data row 2"), ("date", "as dates"), ("flag", "3 values"), ("text", "Choose from number")],
)
def test_a_kind_that_cannot_hold_is_refused(kind, message):
    with pytest.raises(InputError, match=message):
        typed(["1", "x", "z"], kinds={"c": kind})


def test_new_rows_are_read_as_the_first_ones_were():
    readings = read(as_text(a=["1,5", "2,5"], b=["01/31/2024", "02/01/2024"], c=["007", "010"])).readings
    table = conform(from_frame(as_text(c=["12"], b=["03/04/2024"], a=["1.234"])), readings)
    assert [cells(column) for column in table] == [[1234], [np.datetime64("2024-03-04")], ["12"]]


def test_columns_with_many_distinct_cells_are_decided_as_small_ones_are():
    frame = as_text(ticket=[f"T{i}" for i in range(5000)], mass=np.arange(5000) / 8)
    assert contents(read(frame)) == {
        "ticket": ("identifier", frame["ticket"].tolist()),
        "mass": ("number", (np.arange(5000) / 8).tolist()),
    }
