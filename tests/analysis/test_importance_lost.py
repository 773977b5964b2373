import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.planted import Planted
from dvfi.analysis.importance_lost import GRID, fit_cuts, judge_published
from dvfi.analysis.pool import pool_runs
from dvfi.selection.rule import Cut
from tests.analysis.evidence import evidence, row, run, table


def pool(*tables):
    return pool_runs(evidence([run(Planted(number), features=each) for number, each in enumerate(tables)]))


def cut_of(*tables, metric, form="absolute", measure="shap", kind="all"):
    cuts, _ = fit_cuts(pool(*tables), tolerance=0.05, risk=0.1)
    return row(cuts, metric=metric, form=form, measure=measure, kind=kind)


@settings(max_examples=8)
@given(st.integers(0, 1000), st.sampled_from(["cov", "entropy"]), st.sampled_from(["absolute", "relative"]))
def test_the_cut_is_the_boldest_at_which_a_rule_loses_little(seed, metric, form):
    rng = np.random.default_rng(seed)
    features = table(rng.exponential(size=60) ** 3, cov=rng.lognormal(1, 1, 60), entropy=rng.random(60))
    safe = []
    for value in GRID[GRID <= 1] if form == "relative" else GRID:
        drops = Cut(metric, float(value), form == "relative").drops(features).to_numpy()
        safe += [value] * bool(
            drops.any() and features["shap"].to_numpy()[drops].sum() <= 0.05 * features["shap"].sum()
        )
    expected = (min if metric == "cov" else max)(safe, default=np.nan)
    assert cut_of(features, metric=metric, form=form)["cut"] == pytest.approx(expected, nan_ok=True)


def test_each_kind_has_its_own_cut():
    features = table([1.0, 0, 1, 0], kind=["number"] * 2 + ["flag"] * 2, variability=[0.8, 0.9, 0.2, 0.3])
    cuts = [cut_of(features, metric="variability", kind=kind)["cut"] for kind in ("number", "flag", "all")]
    assert cuts == [0.81, 0.21, 0.81]


def test_gain_is_shared_by_its_totals():
    features = table([1.0, 1, 1], variability=[0.2, 0.5, 0.9], total_gain=[100.0, 100, 1])
    assert cut_of(features, metric="variability", measure="gain")["cut"] == 0.51


def test_no_threshold_is_safe_where_the_first_feature_to_go_matters():
    assert np.isnan(cut_of(table([0.0, 1], cov=[1, np.inf]), metric="cov")["cut"])


def test_an_identifier_sets_the_range_of_a_relative_cut_but_is_not_counted_as_dropped():
    features = table([1.0, 0, np.nan], variability=[0.0, 0.5, 1.0]).assign(shap=[1, 0, np.nan])
    found = cut_of(features, features.assign(cov=2.0), metric="variability", form="relative")
    assert (found["cut"], found["share_dropped"]) == (0.0001, 0.5)


def test_the_cov_of_a_standardised_feature_is_kept_out():
    raw, scaled = table([1.0, 0], cov=[2, 50]), table([1.0, 1], cov=[np.inf, -900], standardised=True)
    found = cut_of(raw, scaled, metric="cov")
    assert (found["cut"], found["datasets"]) == (2.1, 1)
    assert set(judge_published(pool(raw, scaled), tolerance=0.05)["rule"]) == {"paper"}


def test_the_published_rule_and_negative_cov_lose_what_lies_in_their_features():
    mixed = table([1.0, 2, 3, 4], variability=[0.4, 0.1, 0.1, 0.1], cov=[1, 23.4, -1, 1])
    published = judge_published(pool(mixed, table([1.0, 1])), tolerance=0.05)
    paper, negative = (row(published, rule=rule, measure="gini") for rule in ("paper", "negative_cov"))
    names = ("datasets", "harmed", "share_dropped", "mean_loss", "worst_loss")
    assert [paper[name] for name in names] == pytest.approx([2, 1, 0.25, 0.15, 0.3])
    assert [negative[name] for name in names] == pytest.approx([1, 1, 0.25, 0.3, 0.3])
