import numpy as np
import pytest
from scipy.stats import spearmanr

from benchmarks.planted import Planted
from dvfi.analysis import fit_thresholds
from dvfi.analysis.claims import PAIRS, correlate
from dvfi.analysis.pool import pool_runs
from tests.analysis.evidence import evidence, row, run, table


def verdicts(features):
    return fit_thresholds(evidence([run(Planted(0), features=features)])).claims["verdict"].tolist()


def test_a_correlation_is_the_mean_over_datasets_of_spearmans():
    rng = np.random.default_rng(0)
    tables = [table(rng.integers(0, 5, 20) * 1.0, cov=[np.inf, np.nan, *rng.normal(size=18)]) for _ in range(3)]
    runs = [run(Planted(number), features=each) for number, each in zip((0, 0, 1), tables, strict=True)]
    each = [spearmanr(features[["cov", "shap"]].dropna()).statistic for features in tables]
    correlations, _ = correlate(pool_runs(evidence(runs)))
    found = row(correlations, metric="cov", measure="shap")
    assert found["correlation"] == pytest.approx((np.mean(each[:2]) + each[2]) / 2)
    assert [found["low"], found["high"]] == pytest.approx(sorted([np.mean(each[:2]), each[2]]))
    assert row(correlations, metric="variability", measure="shap")["datasets"] == 0


def test_a_pair_holds_only_if_its_measures_are_closest_to_each_other():
    rng = np.random.default_rng(0)
    measures = {}
    for pair in PAIRS:
        common = rng.random(50)
        measures |= {measure: common + 0.1 * rng.random(50) for measure in pair}
    features = table(np.ones(50), **measures)
    assert verdicts(features)[:3] == ["holds"] * 3
    assert verdicts(features.rename(columns={"cover": "gini", "gini": "cover"}))[:3] == ["holds", "fails", "fails"]


def test_two_features_test_no_pair():
    assert verdicts(table([1.0, 2]))[:3] == ["untested"] * 3


@pytest.mark.parametrize(("cov", "verdict"), [([-1, 1], "holds"), ([1, -1], "fails"), ([1, 1], "untested")])
def test_negative_cov_is_judged_by_the_importance_that_it_holds(cov, verdict):
    assert verdicts(table([0.01, 1], cov=cov))[3] == verdict
