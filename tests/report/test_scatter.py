from itertools import combinations

import numpy as np
import pytest

from dvfi.report.scatter import COV, VARIABILITY, figures, points
from dvfi.report.style import png
from tests.report.findings import HOSTILE, features, findings

pytestmark = pytest.mark.filterwarnings("error")


def panels(run, name):
    return {axes.get_title("left"): axes for axes in figures(points(run), "visits")[name].axes}


def dots(axes):
    return np.vstack([line.get_xydata() for line in axes.lines if line.get_linestyle() == "None"])


def ticks(axes):
    return {label.get_text(): label.get_position()[0] for label in axes.get_xticklabels()}


def test_a_measure_is_drawn_under_the_model_that_gave_it():
    counts = points(findings(model="lr")).groupby("source").count()
    assert counts[["shap", "gain", "gini"]].T.to_dict("list") == {
        "lr": [8, 0, 0],
        "reference_xgb": [0, 8, 0],
        "reference_rf": [0, 0, 8],
    }


def test_panels_are_the_papers_and_show_shares_against_the_metric():
    table = features(3, variability=[0.1, 0.4, 1], shap=[3, 1, np.nan])
    drawn = panels(findings(table), VARIABILITY)
    assert list(drawn) == ["Permutation", "SHAP", "Gain", "Cover", "Frequency", "Gini"]
    at = ticks(drawn["SHAP"])
    np.testing.assert_allclose(dots(drawn["SHAP"]), [[at["0.1"], 75], [at["0.4"], 25]])
    assert [line.get_xdata()[0] for line in drawn["SHAP"].lines if line.get_linestyle() == "--"] == [at["0.4"]]


def test_negative_huge_and_infinite_cov_are_all_in_view_and_in_order():
    axes = panels(findings(features(6, cov=[-1e9, -1, 0, 23.4, 1e9, np.inf])), COV)["SHAP"]
    x, at = dots(axes)[:, 0], ticks(axes)
    assert x.tolist() == pytest.approx([at[label] for label in ("≤−1000", "−1", "0", "23.4", "≥1000", "∞")])
    assert (np.diff([axes.get_xlim()[0], *x, axes.get_xlim()[1]]) > 0).all()


def test_the_most_important_features_are_named_and_so_is_one_beyond_the_cut():
    table = features(list("abcde"), variability=[0.01, 0.05, 0.1, 0.2, 0.9], shap=[9, 8, 7, 6, 1])
    assert {text.get_text() for text in panels(findings(table), VARIABILITY)["SHAP"].texts} == set("abce")


def test_names_of_one_spot_stay_apart_and_inside_their_panel():
    figure = figures(points(findings(features(HOSTILE[::-1], variability=1.0, shap=1.0))), "visits")[VARIABILITY]
    png(figure)
    for axes in figure.axes:
        boxes = [text.get_window_extent() for text in axes.texts]
        assert len(boxes) == 3
        assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
        assert all(axes.bbox.contains(*corner) for box in boxes for corner in box.corners())
