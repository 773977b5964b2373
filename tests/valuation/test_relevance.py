import math

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mutual_info_score

from dvfi import valuate
from dvfi.valuation import groups
from dvfi.valuation.valuate import value_table
from tests.valuation.tables import flipped, labelled, noise


def test_information_is_scikit_learns_less_the_bias():
    rng = np.random.default_rng(0)
    ward = rng.choice(list("abcd"), 4000)
    y = flipped(ward == "a", 0.2)
    bias = (4 - 1) * (2 - 1) / (2 * 4000)
    found = valuate(pd.DataFrame({"ward": ward}), y).loc["ward", "information"]
    assert found == pytest.approx(mutual_info_score(ward, y) - bias, abs=1e-5)


def test_noise_is_seldom_significant_however_many_values_it_has():
    rng = np.random.default_rng(1)
    X = noise(400, 100).join(pd.DataFrame(rng.integers(60, size=(400, 100))).map("c{}".format))
    valuation = valuate(X, rng.integers(3, size=400))
    assert (valuation["p_value"] < 0.05).groupby(valuation["kind"]).mean().max() < 0.1
    assert valuation["information"].mean() < 0.01


def test_a_noisy_copy_tells_nothing_given_its_source():
    source = np.random.default_rng(0).random(5000) < 0.5
    X = pd.DataFrame({"copy": flipped(source, 0.1, seed=2), "source": source})
    copy = valuate(X, flipped(source, 0.1)).loc["copy"]
    assert copy["given"] == "source"
    assert copy["information"] > 0.2
    assert copy["conditional_information"] < 0.001
    assert copy["conditional_p_value"] > 0.01


def test_an_exclusive_or_pair_tells_a_bit_together_and_nothing_alone():
    X = noise(5000, 4) > 0
    pair = valuate(X, X["noise_0"] ^ X["noise_1"]).iloc[:2]
    assert pair["partner"].tolist() == ["noise_1", "noise_0"]
    assert pair["pair_information"].tolist() == pytest.approx([math.log(2)] * 2, abs=0.01)
    assert pair["information"].max() < 0.002


def test_a_pattern_too_fine_for_a_few_bins_is_seen():
    X = pd.DataFrame({"x": np.random.default_rng(0).random(6000)})
    row = valuate(X, (X["x"] * 48).astype(int) % 2).loc["x"]
    assert min(row["information"], row["conditional_information"]) > 0.4


@pytest.mark.parametrize("max_rows", [50_000, 500])
def test_repeated_visits_do_not_make_noise_significant_when_grouped(monkeypatch, max_rows):
    monkeypatch.setattr(groups, "MAX_ROWS", max_rows)
    patients = noise(400, 40).assign(patient=range(400), y=np.random.default_rng(1).integers(2, size=400))
    frame = patients.loc[patients.index.repeat(10)]
    apart, grouped = (
        value_table(labelled(frame, target="y", group=group)).drop("patient")["p_value"] for group in (None, "patient")
    )
    assert (apart < 0.05).mean() > 0.9
    assert (grouped < 0.05).mean() < 0.15


def test_a_feature_that_varies_within_groups_loses_no_significance():
    frame = noise(2000, 1).assign(patient=np.arange(2000) // 10)
    frame["y"] = flipped(frame["noise_0"] > 0, 0.4)
    assert value_table(labelled(frame, target="y", group="patient")).loc["noise_0", "p_value"] < 1e-6
