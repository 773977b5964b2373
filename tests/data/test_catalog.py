import pytest

from dvfi.data.catalog import read_catalog
from dvfi.data.options import DatasetSpec
from dvfi.errors import InputError


@pytest.fixture
def catalog(tmp_path):
    def read(text):
        (tmp_path / "manifest.csv").write_text(text, encoding="utf-8-sig")
        return read_catalog(tmp_path / "manifest.csv")

    (tmp_path / "visits.csv.gz").touch()
    (tmp_path / "007.parquet").touch()
    return read


def test_a_line_declares_roles_and_drops_leaks(catalog, tmp_path):
    specs = catalog(
        "name,target,id_columns,group_column,date_columns,leak_columns,missing_markers,origin\n"
        'visits,outcome,id|patient,patient,seen|closed,closed|cost,NA|?,"Here, there"\n'
    )
    assert specs["visits"] == DatasetSpec(
        name="visits",
        path=str(tmp_path / "visits.csv.gz"),
        target="outcome",
        group="patient",
        drop=["closed", "cost"],
        kinds={"id": "identifier", "patient": "identifier", "seen": "date"},
        missing=["NA", "?"],
    )


def test_a_name_and_a_target_are_enough_and_stay_text(catalog, tmp_path):
    expected = DatasetSpec(name="007", path=str(tmp_path / "007.parquet"), target="NA")
    assert catalog("name,target\n\n007,NA\n") == {"007": expected}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("name,label\nvisits,y\n", "not a catalogue"),
        ("name,target\n", "no rows"),
        ("name,target\nvisits,\n", "Entry 1 .* lacks a name or a target"),
        ("name,target\nvisits,y\nother,y,z\n", "Line 3 .* has 3 cells"),
        ("name,target\nvisits,y\nvisits,z\n", "Entry 2 .* repeats"),
        ("name,target\nother,y\n", "no other.csv.gz"),
    ],
)
def test_a_faulty_catalogue_is_refused_with_the_cause(catalog, text, message):
    with pytest.raises(InputError, match=message):
        catalog(text)


def test_a_wrong_path_is_refused(tmp_path):
    with pytest.raises(InputError, match="Check the path"):
        read_catalog(tmp_path / "absent.csv")
