import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.planted import Planted
from dvfi.analysis import fit_thresholds
from dvfi.errors import InputError
from dvfi.selection.ladder import LADDERS
from dvfi.selection.rule import Rule, combined_rule
from dvfi.text import to_json
from tests.analysis.evidence import evidence, row, run, table


def small(dataset, model="xgb", seed=0, **changes):
    """Two metrics and one kind keep a fit quick."""
    features = dataset.features(model, seed).filter(
        regex="feature|variability|cov|permutation|shap|gain|frequency|gini"
    )
    return run(dataset, model, seed, features=features.assign(kind="number"), **changes)


@pytest.fixture(scope="module")
def runs():
    datasets = [Planted(number, 0.5 + number / 50, safe_rungs=2 + number % 2) for number in range(9)]
    return [small(dataset, model, seed) for dataset in datasets for model in ("xgb", "lr", "nb") for seed in range(2)]


@pytest.fixture(scope="module")
def fit(runs):
    return fit_thresholds(evidence(runs))


def assert_same(first, second):
    assert first.rule == second.rule
    for name in first.tables().keys() - {"datasets"}:
        pd.testing.assert_frame_equal(first.tables()[name], second.tables()[name], rtol=1e-9, atol=1e-12)


def test_the_rule_takes_the_last_safe_rung_of_each_combined_ladder(fit):
    assert fit.rule == combined_rule("fitted", LADDERS["default"].cuts[1], LADDERS["default_no_target"].cuts[1])


def test_the_rule_carries_its_evidence_through_json(fit):
    rule = Rule.from_dict(json.loads(to_json(fit.rule.to_dict())))
    assert rule == fit.rule
    assert rule.evidence == fit.rule.evidence
    assert [rule.evidence[key] for key in ("certified", "datasets", "runs")] == [True, 9, 54]
    assert [rule.evidence[key] for key in ("train_rows", "features")] == [[500, 1300], [40, 40]]
    assert rule.evidence["retraining"]["paper"]["harmed"] == 9
    assert rule.evidence["importance_lost"]["variability"]["shap"] == 0.66


def test_repeating_some_of_a_datasets_runs_moves_nothing(runs, fit):
    renamed = [(summary | {"dataset": "the same again"}, *tables) for summary, *tables in runs[:3]]
    assert_same(fit, fit_thresholds(evidence(runs + runs[1:2] * 20 + renamed)))


def test_the_order_of_runs_and_features_moves_nothing(runs, fit):
    shuffled = [runs[place] for place in np.random.default_rng(0).permutation(len(runs))]
    assert_same(fit, fit_thresholds(evidence([(summary, each[::-1], ladder) for summary, each, ladder in shuffled])))


def test_many_seeds_of_eight_datasets_certify_nothing(runs):
    fit = fit_thresholds(evidence(runs[:48]))
    assert (fit.rule.evidence["certified"], fit.needed, bool(fit.rule.cuts)) == (False, 9, True)
    assert not fit.cuts["certified"].any()


def test_one_harmed_dataset_in_nine_leaves_no_safe_threshold_unless_the_limits_are_eased():
    found = evidence([small(Planted(number, safe_rungs=2 * bool(number))) for number in range(9)])
    assert fit_thresholds(found).rule.cuts == ()
    assert row(fit_thresholds(found, risk=0.2).rules, ladder="default")["cut"] == LADDERS["default"].cuts[1]
    assert row(fit_thresholds(found, tolerance=4).rules, ladder="default")["cut"] == LADDERS["default"].cuts[-1]


def test_runs_that_were_not_retrained_give_cuts_on_importance_alone():
    found = evidence([run(Planted(0), features=table([1.0, 0], variability=[0.3, 0.9]))])
    fit = fit_thresholds(replace(found, ladders=pd.DataFrame()))
    assert (fit.rule.cuts, fit.rule.evidence["certified"], fit.rule.evidence["train_rows"]) == ((), False, None)
    assert fit.rule.evidence["importance_lost"]["variability"]["gini"] == 0.31


@pytest.mark.parametrize(
    "limits", [{"risk": 10}, {"tolerance": -1}, {"tolerance": float("nan")}, {"importance_tolerance": 5}]
)
def test_a_limit_out_of_range_is_refused(runs, limits):
    with pytest.raises(InputError, match="Try"):
        fit_thresholds(evidence(runs[:1]), **limits)
