import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from dvfi.analysis.conformal import calibrate, datasets_needed, leave_one_out, own_cuts
from dvfi.errors import InputError

matrices = arrays(float, st.tuples(st.integers(2, 30), st.integers(1, 6)), elements=st.sampled_from([0, 0, 0, 0.5, 2]))
risks = st.sampled_from([0.05, 0.1, 0.2, 0.5])


def losing_from(first_harmful_cuts, n_cuts=10):
    return 5.0 * (np.arange(n_cuts) >= np.asarray(first_harmful_cuts)[:, None])


@pytest.mark.parametrize(("risk", "needed"), [(0.1, 9), (0.05, 19), (0.2, 4), (0.3, 3), (0.9, 1)])
def test_datasets_needed(risk, needed):
    assert datasets_needed(risk) == needed


@pytest.mark.parametrize("risk", [0, 1, -0.1, 10, float("nan")])
def test_a_risk_outside_zero_to_one_is_refused(risk):
    with pytest.raises(InputError, match="between 0 and 1"):
        calibrate([[0.0]], tolerance=1, risk=risk)


def test_a_dataset_fails_every_cut_after_its_first_loss():
    assert own_cuts([[0, 2, 0], [0, 1, 1], [2, 0, 0], [0, np.nan, 0]], tolerance=1).tolist() == [0, 2, -1, 0]


def test_nine_datasets_certify_and_eight_give_the_empirical_cut():
    nine, eight = (calibrate(losing_from([4] + [7] * others), tolerance=1) for others in (8, 7))
    assert (nine.index, nine.certified) == (3, True)
    assert (eight.index, eight.certified, eight.needed) == (3, False, 9)


def test_nineteen_datasets_allow_one_failure():
    fit = calibrate(losing_from([2, 5] + [8] * 17), tolerance=1)
    assert (fit.index, fit.failures, fit.interval) == (4, 1, (1, 7))


def test_no_cut_is_a_valid_answer():
    assert calibrate(losing_from([0] + [8] * 9), tolerance=1).index is None
    assert calibrate(np.empty((0, 3)), tolerance=1).index is None
    assert leave_one_out([[0.0]], tolerance=1) == [None]


@given(matrices, risks)
def test_the_cut_is_the_boldest_that_meets_the_bound(losses, risk):
    failures = (np.maximum.accumulate(losses, axis=1) > 1).sum(axis=0)
    fit = calibrate(losses, tolerance=1, risk=risk)
    safe = (failures + 1) / (len(losses) + 1) <= risk if fit.certified else failures == 0
    assert fit.index == max(np.flatnonzero(safe), default=None)


@given(matrices, risks)
def test_leaving_one_out_equals_refitting(losses, risk):
    refits = [calibrate(np.delete(losses, row, axis=0), tolerance=1, risk=risk).index for row in range(len(losses))]
    assert leave_one_out(losses, tolerance=1, risk=risk) == refits


@pytest.mark.parametrize("n", [9, 29])
def test_the_stated_risk_holds_on_new_datasets_and_is_not_wasted(n):
    rng = np.random.default_rng(0)
    failed = []
    for _ in range(2000):
        losses = losing_from(rng.integers(1, 200, n + 1), 200)
        failed.append(losses[-1, leave_one_out(losses, tolerance=1)[-1]] > 1)
    assert 0.07 < np.mean(failed) < 0.115
