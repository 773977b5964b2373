from pathlib import Path
from urllib.error import URLError

import pandas as pd
import pytest
import yaml
from sklearn.utils import Bunch

from dvfi.data.options import DatasetSpec
from dvfi.data.sources import dataset_name, load
from dvfi.data.table import Kind
from dvfi.errors import InputError
from tests.data.columns import cells

CONF = Path(__file__).parents[2] / "conf" / "dataset"


@pytest.mark.parametrize(
    ("name", "shape", "first_class"),
    [("breast_cancer", (569, 30), "malignant"), ("wine", (178, 13), "class_0"), ("digits", (1797, 64), "0")],
)
def test_scikit_learns_datasets_load_under_their_class_names(name, shape, first_class):
    data = load(DatasetSpec(**yaml.safe_load((CONF / f"{name}.yaml").read_text())))
    assert (data.table.n_rows, len(data.table.names)) == shape
    assert cells(data.target)[0] == first_class
    assert {column.kind for column in data.table if len(column.levels) > 2} == {Kind.NUMBER}


def test_a_file_is_read_with_its_options(tmp_path):
    (tmp_path / "t.csv").write_text("a,b,y\n1.5,x,no\n2.5,z,yes\n3.5,z,yes\n")
    data = load(DatasetSpec(path=str(tmp_path / "t.csv"), target="y", drop=["b"]))
    assert [cells(column) for column in data.table] == [[1.5, 2.5, 3.5]]


@pytest.mark.parametrize(
    ("spec", "name"),
    [
        (DatasetSpec(path="data/visits.2024.csv.gz"), "visits.2024"),
        (DatasetSpec(path="visits.xlsx"), "visits"),
        (DatasetSpec(path="visits.csv", name="mine"), "mine"),
        (DatasetSpec(builtin="wine"), "wine"),
        (DatasetSpec(id=31), "openml_31"),
    ],
)
def test_a_dataset_is_named_after_its_source(spec, name):
    assert dataset_name(spec) == name


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (DatasetSpec(), "one source"),
        (DatasetSpec(path="t.csv", builtin="wine"), "one source"),
        (DatasetSpec(builtin="wines"), 'Did you mean "wine"'),
        (DatasetSpec(builtin="wine", rows=50), "set sample"),
    ],
)
def test_an_unclear_source_is_refused(spec, message):
    with pytest.raises(InputError, match=message):
        load(spec)


@pytest.fixture
def openml(monkeypatch):
    def fetch_openml(*, data_id, as_frame):
        if data_id != 31:
            raise URLError("no route")
        frame = pd.DataFrame({"amount": [1.5, 2.5, 9.0], "branch": ["1", "2", "3"], "class": ["good", "bad", "good"]})
        return Bunch(frame=frame.astype({"branch": "category", "class": "category"}), target_names=["class"])

    monkeypatch.setattr("sklearn.datasets.fetch_openml", fetch_openml)


def test_openml_gives_the_target_and_says_which_columns_are_nominal(openml):
    data = load(DatasetSpec(id=31))
    assert cells(data.target) == ["good", "bad", "good"]
    assert {column.name: column.kind for column in data.table} == {"amount": Kind.NUMBER, "branch": Kind.CATEGORY}


def test_the_users_target_and_kinds_override_openmls(openml):
    assert load(DatasetSpec(id=31, kinds={"branch": "number"})).table["branch"].kind == Kind.NUMBER
    assert load(DatasetSpec(id=31, target="branch")).table.names == ["amount", "class"]


def test_a_failed_download_is_one_line(openml):
    with pytest.raises(InputError, match="Could not fetch OpenML dataset 7"):
        load(DatasetSpec(id=7))
