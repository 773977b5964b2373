import math

import pytest

from dvfi.report.page import duration, fixed, number, percent, points
from dvfi.text import counted


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (percent(0.1234), "12.3%"),
        (points(-0.0123), "−1.2"),
        (points(0.02), "+2.0"),
        (points(-0.0001), "0.0"),
        (fixed(-0.456), "−0.46"),
        (number(0.012345), "0.0123"),
        (number(999.7), "1,000"),
        (number(-math.inf), "−∞"),
        (counted(1, "class", "classes"), "1 class"),
        (counted(2000, "row"), "2,000 rows"),
        (duration(0.256), "0.26 s"),
        (duration(300), "5.0 min"),
        (duration(27420), "7.6 h"),
    ],
)
def test_numbers_are_written_for_people(written, expected):
    assert written == expected


@pytest.mark.parametrize("write", [percent, points, fixed, number, duration])
def test_what_was_not_measured_is_a_dash(write):
    assert write(None) == write(math.nan) == "–"
