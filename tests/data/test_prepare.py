from dataclasses import replace

import numpy as np
import pytest

from dvfi.data.options import DatasetSpec, Protocol
from dvfi.data.prepare import prepare
from dvfi.errors import InputError
from tests.data.columns import cells, column, labelled

N = 40
Y = [0, 1] * (N // 2)
X = column("x", "number", range(N))
PAIRS = column("x", "number", [i % 30 for i in range(N)])
ID = column("id", "identifier", [f"{i % 30:02}" for i in range(N)])
START = column("start", "date", ["2020-01-01T22:00"] * N)
END = column("end", "date", [None, "2020-01-03T04:00", *["2020-01-01T22:00"] * (N - 2)])


def prepared(data, protocol=None, **spec):
    return prepare(data, DatasetSpec(**spec), protocol or Protocol())


def test_empty_and_single_value_columns_go_but_a_flag_stays():
    flag = column("flag", "flag", ["Y", *[None] * (N - 1)])
    dataset = prepared(labelled(Y, X, column("none", "flag", [None] * N), column("one", "category", "a" * N), flag))
    assert dataset.table.names == ["x", "flag"]
    assert dataset.n_columns == 4
    assert dataset.steps == ('Dropped 1 empty column: "none".', 'Dropped 1 single-value column: "one".')


def test_duplicates_go_where_there_is_an_identifier():
    dataset = prepared(labelled(Y, ID, PAIRS))
    assert cells(dataset.table["x"]) == list(range(30))
    assert "Dropped 10 duplicate rows." in dataset.steps


def test_a_blank_identifier_does_not_make_equal_rows_duplicates():
    remark = column("remark", "identifier", [f"r{i % 30}" if i % 30 < 4 else None for i in range(N)])
    dataset = prepared(labelled(Y, remark, PAIRS))
    assert cells(dataset.table["x"]) == [*range(30), *range(4, 10)]
    assert dataset.blocks.tolist() == [*range(30), *range(4, 10)]


def test_blocks_follow_what_the_models_see():
    remark = column("remark", "identifier", [f"r{i}" if i < 10 else None for i in range(N)])
    assert prepared(labelled(Y, remark, PAIRS)).blocks.tolist() == [i % 30 for i in range(N)]


def test_rows_that_differ_only_in_the_target_are_not_duplicates():
    assert prepared(labelled([0] * 30 + [1] * 10, ID, PAIRS)).table.n_rows == N


def test_without_an_identifier_equal_rows_stay_and_form_blocks():
    dataset = prepared(labelled(Y, PAIRS))
    assert dataset.groups is None
    assert dataset.blocks.tolist() == [i % 30 for i in range(N)]


def test_a_table_of_few_patterns_is_split_by_row_and_says_so():
    dataset = prepared(labelled(Y, column("x", "category", "abcd" * 10)))
    assert dataset.blocks is None
    assert "only 4 are distinct" in dataset.steps[-1]


def test_identifiers_are_hidden_unless_kept():
    assert prepared(labelled(Y, ID, X)).hidden == {"id"}
    assert prepared(labelled(Y, ID, X, keep=("id",))).hidden == set()


def test_the_papers_protocol_shows_identifiers_ignores_groups_and_always_drops_duplicates():
    paper = Protocol(identifiers_are_features=True, always_drop_duplicates=True, ignore_groups=True)
    dataset = prepared(labelled(Y, ID, X, group="id"), paper)
    assert (dataset.hidden, dataset.groups, dataset.blocks) == (set(), None, None)
    assert prepared(labelled(Y, PAIRS), paper).table.n_rows == 30


def test_a_row_with_no_group_is_a_group_of_its_own():
    groups = prepared(labelled(Y, X, column("g", "identifier", ["a"] * 30 + [None] * 10), group="g")).groups
    assert np.bincount(groups).tolist() == [30] + [1] * 10


def test_collapsing_never_merges_two_classes_or_rows_with_no_key():
    key = column("key", "category", [f"{i // 4}" for i in range(N - 4)] + [None] * 4)
    dataset = prepared(labelled(Y, key, X), collapse_by=["key"])
    assert cells(dataset.table["x"]) == [4 * i + half for i in range(9) for half in (1, 2)] + [36, 37, 38, 39]
    assert cells(dataset.target) == ["0", "1"] * 11


def test_days_have_a_fraction_and_nights_count_midnights():
    dates = ["start", "end"]
    dataset = prepared(labelled(Y, X, START, END), durations={"days": dates}, nights={"n": dates}, drop_later=["end"])
    assert dataset.table.names == ["x", "days", "n"]
    assert cells(dataset.table["days"])[:3] == [None, 1.25, 0]
    assert cells(dataset.table["n"])[:3] == [None, 2, 0]


@pytest.mark.parametrize(("sample", "max_rows", "size"), [(20, 30, 20), (30, 20, 20), (None, 20, 20), (None,) * 3])
def test_the_smaller_sample_wins(sample, max_rows, size):
    assert prepared(labelled(Y, X), Protocol(max_rows=max_rows), sample=sample).sample == size


def test_the_fingerprint_covers_the_target_and_what_preparation_removes():
    tables = [labelled(y, X, column("one", "category", cell * N)) for y, cell in ((Y, "a"), (Y, "b"), (Y[::-1], "a"))]
    assert len({prepared(data).fingerprint for data in tables}) == 3
    assert len({prepared(data).schema for data in tables}) == 1


@pytest.mark.parametrize(
    ("data", "spec", "message"),
    [
        (replace(labelled(Y, X), target=None), {}, "--target"),
        (labelled([0, 1, 0], column("x", "number", [1, 2, 3])), {}, "3 usable rows"),
        (labelled([0] * N, X), {}, "one class"),
        (labelled(range(N), X), {}, "Too few rows share a class"),
        (labelled(Y, X, column("g", "identifier", "a" * N), group="g"), {}, '"g" has 1 group'),
        (labelled(Y, X, column("g", "identifier", "ab" * 20), group="g"), {}, '"g" has 2 groups'),
        (labelled(Y, ID, START), {}, "No column is left"),
        (labelled(Y), {}, "No column is left"),
        (labelled(Y, X), {"sample": 3}, "sample of 3"),
        (labelled(Y, X), {"holiday_country": "Atlantis"}, "holiday_country"),
        (labelled(Y, X, START), {"collapse_by": ["strat"]}, 'Did you mean "start"'),
        (labelled(Y, X, START), {"collapse_by": ["start"]}, "2 usable rows"),
        (labelled(Y, X, START), {"durations": {"d": ["start", "x"]}}, "not read as a date"),
        (labelled(Y, X, START), {"nights": {"d": ["start"]}}, "two date columns"),
        (labelled(Y, X, START), {"nights": {"x": ["start", "start"]}}, "already a column"),
    ],
)
def test_what_cannot_be_run_is_refused_with_the_cause(data, spec, message):
    with pytest.raises(InputError, match=message):
        prepared(data, **spec)
