import csv
import io

import pandas as pd

from dvfi.report.csv import csv_bytes


def cells(frame):
    return list(csv.reader(io.StringIO(csv_bytes(frame).decode(), newline="")))


def test_formulas_stay_text_in_cells_and_headers():
    frame = pd.DataFrame({"=sum": ["=1+1", "年龄"], "mixed": ["-x", -1], "kind": pd.Categorical(["@a", None])})
    assert cells(frame) == [["'=sum", "mixed", "kind"], ["'=1+1", "'-x", "'@a"], ["年龄", "-1", ""]]
    assert frame.iloc[0, 0] == "=1+1"


def test_a_line_break_cannot_start_a_new_cell():
    assert cells(pd.DataFrame({"feature": ["a\r=1+1", "b\n=2"]}))[1:] == [["a\r=1+1"], ["b\n=2"]]


def test_numbers_are_exact():
    numbers = [-0.1 - 0.2, 1e-300, float("inf"), 1 / 3]
    assert [float(cell) for (cell,) in cells(pd.DataFrame({"x": numbers}))[1:]] == numbers
