import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from dvfi.data.partition import can_split, folds, hold_out, stratified_sample
from dvfi.errors import InputError

TABLE_1 = [75051, 5596, 3484, 2661, 2139, 2011, 531, 363]


def classes(*counts):
    return np.repeat(np.arange(len(counts)), counts)


@pytest.mark.parametrize("seed", range(3))
def test_each_class_gives_a_quarter_of_its_rows_to_the_test(seed):
    counts = np.array([900, 61, 40, 8, 4])
    y = classes(*counts)
    train, test = hold_out(y, None, seed)
    assert sorted([*train, *test]) == list(range(len(y)))
    assert np.abs(np.bincount(y[test]) - counts / 4).max() < 1


def test_folds_are_stratified_and_cover_every_row_once():
    counts = np.array([503, 48, 7, 2])
    y = classes(*counts)
    parts = [validation for _, validation in folds(y, None, 5, seed=0)]
    assert sorted(np.concatenate(parts)) == list(range(len(y)))
    assert np.abs([np.bincount(y[rows], minlength=4) - counts / 5 for rows in parts]).max() < 1


def test_groups_of_mixed_classes_and_uneven_sizes_are_dealt_evenly():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(2000), rng.geometric(0.2, 2000))
    y = rng.choice(3, len(groups), p=[0.9, 0.08, 0.02])
    for train, validation in folds(y, groups, 5, seed=0):
        assert not set(groups[train]) & set(groups[validation])
        np.testing.assert_allclose(np.bincount(y[validation]) / np.bincount(y), 0.2, atol=0.01)


@pytest.mark.parametrize("groups", [None, np.arange(200) // 10])
def test_the_seed_decides_the_split(groups):
    y = classes(100, 100)
    first, again, other = (hold_out(y, groups, seed)[1].tolist() for seed in (1, 1, 2))
    assert first == again != other


@settings(max_examples=300)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 5)), min_size=1, max_size=20), st.integers(0, 99))
def test_whatever_can_be_split_trains_on_every_class_in_every_fold(rows, seed):
    y, blocks = np.array(rows).T
    assume(can_split(y, blocks))
    train, test = hold_out(y, blocks, seed)
    inner = [(train[fit], train[validation]) for fit, validation in folds(y[train], blocks[train], 5, seed)]
    assert inner
    for fit, held_out in [(train, test), *inner]:
        assert len(held_out)
        assert set(y[fit]) == set(y)
        assert not set(blocks[fit]) & set(blocks[held_out])


def test_groups_that_each_hold_a_class_alone_cannot_be_split():
    y = classes(10, 10, 10)
    assert not can_split(y, y)
    with pytest.raises(InputError, match="Too few"):
        folds(y, y, 5, seed=0)


def test_the_sample_of_the_papers_classes_is_its_table_1():
    y = classes(*TABLE_1)
    assert np.bincount(y[stratified_sample(y, 4592, seed=0)]).tolist() == [3753, 280, 174, 133, 107, 101, 26, 18]


@given(st.lists(st.integers(1, 200), min_size=1, max_size=8), st.integers(1, 300))
def test_a_sample_has_the_size_asked_for_and_every_class(counts, size):
    y = classes(*counts)
    rows = stratified_sample(y, size, seed=0)
    assert len(set(rows)) == len(rows) == min(max(size, len(counts)), len(y))
    assert set(y[rows]) == set(y)
