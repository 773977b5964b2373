import numpy as np
import pandas as pd
import pytest

from benchmarks.planted import Planted
from dvfi.analysis.pool import pool_runs
from dvfi.analysis.retraining import fit_ladders
from tests.analysis.evidence import evidence, row, run, table


def ladder(losses, cuts=(0.1, 0.2, 0.3), name="default", dropped=None):
    values = {"share_dropped": dropped or cuts, "f1_weighted_loss": losses, "f1_macro_loss": 0.0, "log_loss_rise": 0.0}
    return pd.DataFrame({"ladder": name, "cut": cuts} | values)


def fit(ladders):
    """`ladders` holds pairs of a dataset's number and one of its ladders."""
    runs = [run(Planted(number), features=table([1.0]), ladder=rungs) for number, rungs in ladders]
    return fit_ladders(pool_runs(evidence(runs)), tolerance=1, risk=0.1)


def test_each_dataset_is_scored_at_the_cut_that_the_others_choose():
    rules, held_out, _ = fit([(0, ladder([0, 2, 5])), (1, ladder([0, 0, 4])), (2, ladder([0, 0.5, 0]))])
    assert held_out["own_cut"].tolist() == [0.1, 0.2, 0.3]
    assert held_out["cut"].tolist() == [0.2, 0.1, 0.1]
    found = row(rules, ladder="default")
    assert (found["cut"], found["certified"], found["harmed"], found["worst_loss"]) == (0.1, False, 1, 2)
    assert found["share_dropped"] == pytest.approx(0.4 / 3)


def test_a_datasets_loss_is_its_mean_over_distinct_splits():
    _, _, curves = fit([(0, ladder([0, 0, 3]))] * 5 + [(0, ladder([0, 1, 0]))])
    assert curves["f1_weighted_loss"].tolist() == [0, 0.5, 1.5]


def test_a_ladder_that_descends_keeps_its_order():
    rules, _, _ = fit([(0, ladder([0, 0, 3], (0.9, 0.6, 0.3), "variability"))])
    assert rules["cut"].tolist() == [0.6]


def test_a_ladder_with_other_rungs_is_left_out_and_counted():
    usual = [(number, ladder([0, 0, 3])) for number in range(2)]
    finer = [(2, ladder([0, 0, 0, 3], (0.1, 0.15, 0.2, 0.3)))]
    other = [(3, ladder([9, 9 + seed], (0.15, 0.25))) for seed in range(5)]
    found = row(fit(usual + finer + other)[0], ladder="default")
    assert (found["cut"], found["datasets"], found["other_rungs"]) == (0.2, 3, 1)


def test_a_cut_that_drops_nothing_is_no_threshold():
    rules, _, _ = fit([(number, ladder([0, 3, 3], dropped=[0, 0.2, 0.3])) for number in range(9)])
    assert rules["cut"].isna().all()


def test_a_loss_that_is_missing_counts_as_harm():
    assert fit([(0, ladder([0, np.nan, 0])), (0, ladder([0, 0, 0]))])[0]["cut"].tolist() == [0.1]


def test_one_dataset_gives_a_cut_but_no_held_out_result():
    found = row(fit([(0, ladder([0, 0, 3]))])[0], ladder="default")
    assert found["cut"] == 0.2
    assert np.isnan([found[name] for name in ("harmed", "share_dropped", "cut_mild", "f1_macro_loss")]).all()


def test_a_standardised_table_is_kept_out_of_the_cov_ladders_alone():
    runs = [run(Planted(0)), run(Planted(1), features=Planted(1).features().assign(standardised=True))]
    rules, _, _ = fit_ladders(pool_runs(evidence(runs)), tolerance=1, risk=0.1)
    assert set(rules.loc[rules["datasets"] == 1, "ladder"]) == {"cov", "cov_relative"}


@pytest.mark.slow
def test_the_stated_risk_holds_over_simulated_stores():
    """Each store has 19 datasets, and its cut is tried on the population, whose failure rate is known exactly."""
    rng, cuts = np.random.default_rng(0), np.arange(1, 100) / 100
    rates = []
    for _ in range(150):
        rules, _, _ = fit([(number, ladder(3.0 * (cuts > rng.random()), cuts)) for number in range(19)])
        rates.append(np.nan_to_num(rules["cut"][0]))  # harm begins at a uniform place, so a cut fails at its own rate
    assert 0.07 < np.mean(rates) < 0.1 + 2 * np.std(rates) / len(rates) ** 0.5
