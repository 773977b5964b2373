import pickle

import numpy as np
import pandas as pd
import pytest

from dvfi.data.options import DatasetSpec, Protocol
from dvfi.data.partition import folds
from dvfi.data.prepare import prepare
from dvfi.data.split import split, split_rows, split_tables
from tests.data.columns import cells, column, labelled, table

N = 80
Y = ["a", "b"] * (N // 2)
X = column("x", "number", range(N))


def dataset(y, *columns, group=None, sample=None):
    return prepare(labelled(y, *columns, group=group), DatasetSpec(sample=sample), Protocol())


def test_rows_keep_their_labels_through_sampling_splitting_and_pickling():
    result = pickle.loads(pickle.dumps(split(pickle.loads(pickle.dumps(dataset(Y, X, sample=40))), seed=0)))
    assert (result.train.n_rows, result.test.n_rows) == (30, 10)
    for rows, y in ((result.train, result.y_train), (result.test, result.y_test)):
        assert [Y[int(x)] for x in cells(rows["x"])] == [result.classes[label] for label in y]


def test_changing_test_rows_changes_no_training_feature():
    def training_features(word, number, date):
        data = dataset(
            Y,
            column("word", "category", [*"mn" * 30, *[word] * 20]),
            column("number", "number", [*range(60), *[number] * 20]),
            column("date", "date", [*["2020-06-01", None] * 30, *[date] * 20]),
        )
        result = split_rows(data, np.arange(60), np.arange(60, N))
        return [(f.name, f.codes.tobytes(), f.levels.tobytes()) for f in result.encoder.features(result.train)]

    assert training_features("a", -5, "1990-01-01") == training_features("z", 1e9, "2030-01-01")


@pytest.mark.parametrize("seed", range(3))
def test_equal_rows_stay_on_one_side_of_the_split_and_of_every_fold(seed):
    result = split(dataset(Y, column("x", "number", [i // 2 for i in range(N)])), seed)
    x = np.array(cells(result.train["x"]))
    assert not set(x) & set(cells(result.test["x"]))
    for fit, validation in folds(result.y_train, result.blocks_train, 5, seed):
        assert not set(x[fit]) & set(x[validation])


def test_a_group_is_on_one_side():
    result = split(dataset(Y, X, column("g", "identifier", [str(i // 5) for i in range(N)]), group="g"), seed=0)
    assert not set(cells(result.train["g"])) & set(cells(result.test["g"]))
    assert len(set(result.groups_train)) == 12
    assert result.hidden == {"g"}


@pytest.mark.parametrize("seed", range(3))
def test_rare_classes_are_trained_on_and_named(seed):
    result = split(dataset(["once", *["few"] * 4, *Y[5:]], X), seed)
    assert set(result.y_train) == {0, 1, 2, 3}
    assert result.steps[-2:] == (
        'Kept for training and never scored, having only one row: class "once".',
        'Trained on in every fold but not validated in all, having fewer than 5 training rows: class "few".',
    )


def test_a_class_that_one_group_has_is_trained_on_and_named():
    groups = column("g", "identifier", [str(i // 8) for i in range(N)])
    result = split(dataset(["own"] * 8 + Y[8:], X, groups, group="g"), seed=0)
    assert (result.y_train == result.classes.index("own")).sum() == 8
    assert 'Kept for training and never scored, having only one group: class "own".' in result.steps


def test_a_sample_too_small_for_its_classes_gives_way_to_the_whole_table():
    result = split(dataset([i // 4 for i in range(N)], X, sample=10), seed=0)
    assert result.train.n_rows + result.test.n_rows == N
    assert "could not be split" in result.steps[0]


def test_given_tables_are_encoded_as_the_training_one():
    train, test = table(column("x", "category", "bc")), table(column("x", "category", "ac"))
    result = split_tables(train, test, np.array([0, 1]), np.array([1, 0]), ["no", "yes"])
    pd.testing.assert_frame_equal(result.encoder.matrix(result.test), pd.DataFrame({"x": [0.0, 2.0]}))
