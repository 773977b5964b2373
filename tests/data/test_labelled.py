import pandas as pd
import pytest

from dvfi.errors import InputError
from tests.data.columns import cells
from tests.data.files import EXPECTED, contents, csv_text, read, saved


def with_labels(labels, **options):
    return read(pd.DataFrame({"x": 1.5, "y": pd.Series(labels)}), target="y", **options)


def test_names_may_be_typed_in_any_letter_case():
    frame = pd.DataFrame({"Patient ID": ["a", "b"], "Age": [1, 2], "Note": [1, 2], "OUTCOME": ["p", "q"]})
    labelled = read(frame, target="outcome", group="patient_id", keep=["age"], drop=["NOTE"])
    assert (labelled.target.name, labelled.group, labelled.keep) == ("OUTCOME", "Patient ID", ("Age",))
    assert {column.name: column.kind for column in labelled.table} == {"Patient ID": "identifier", "Age": "number"}


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ([True, False, None], ["True", "False"]),
        ([1, 5, None, 10], ["1", "5", "10"]),
        (["1", "1.0", "NA", "2"], ["1", "1", "2"]),
        (["01", "02", "1"], ["01", "02", "1"]),
        (["Yes", "Yes", "y", "NO", "N/A"], ["Yes", "Yes", "Yes", "NO"]),
        (["None", "NA", "Mild", "?", " "], ["None", "NA", "Mild"]),
        (["home", "home", "ｈｏｍｅ", "m²"], ["home", "home", "home", "m²"]),
    ],
)
def test_classes_keep_their_own_labels(labels, expected):
    assert cells(with_labels(labels).target) == expected


def test_rows_with_no_target_are_counted_and_change_no_kind(tmp_path):
    labelled = read(saved(tmp_path, f"{csv_text()}a,b,c,d,e,\nf,g,h,i,j,\n"), target="outcome")
    assert contents(labelled) == EXPECTED
    assert labelled.notes == ("Left out 2 rows with no target.",)


def test_units_and_totals_are_left_out_with_no_target_too(tmp_path):
    labelled = read(saved(tmp_path, "name,mass,n\n,kg,-\nx,1.5,2\nz,2.5,3\nTotal,4,5\n"))
    assert contents(labelled)["mass"] == ("number", [1.5, 2.5])
    assert ["units" in labelled.notes[0], "totals" in labelled.notes[1]] == [True, True]


@pytest.mark.parametrize("text", ["name,mass\nw,refused\nx,1.5\nz,2.5\n", "part,n\nTotal,4\nx,1\nTotal,5\n"])
def test_a_case_is_not_taken_for_units_or_totals(tmp_path, text):
    assert read(saved(tmp_path, text)).table.n_rows == 3


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        (["a", "a", None], {}, "only one class"),
        ([None, None], {}, "no values"),
        ([i / 7 for i in range(50)], {}, "looks continuous"),
        ([f"c{i}" for i in range(50)], {}, "like an identifier"),
        ([f"c{i}" for i in range(1001)] * 3, {}, "1,001 classes, and the limit is 1,000"),
        (["a", "b"], {"drop": ["y"]}, "both the target and dropped"),
        (["a", "b"], {"drop": ["x"]}, "No column of the table is left"),
        (["a", "b"], {"group": "xx"}, 'Did you mean "x"'),
    ],
)
def test_what_cannot_be_classified_is_refused_with_the_cause(labels, options, message):
    with pytest.raises(InputError, match=message):
        with_labels(labels, **options)


def test_a_target_declared_a_category_may_look_like_a_measurement():
    assert len(with_labels([i / 7 for i in range(50)], kinds={"y": "category"}).target.levels) == 50


def test_a_file_with_no_header_does_not_have_its_first_row_quoted(tmp_path):
    with pytest.raises(InputError, match=r"whose names are numbers\. Has it a header row\?$"):
        read(saved(tmp_path, "1.5,2,SECRET\n2.5,3,b\n"), target="y")
