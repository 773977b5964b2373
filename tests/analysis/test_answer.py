import numpy as np
import pandas as pd
import pytest

from dvfi.analysis.answer import beats_guessing, best, dropped_columns, top_features, warnings
from tests.report.findings import features, findings, hostile_findings, scores


@pytest.mark.parametrize(
    ("f1", "log_loss", "skill", "better"),
    [(0.82, 0.6, 4, True), (0.8, 0.45, 4, True), (0.85, 0.45, 1, False), (0.6, 2, 4, False)],
)
def test_a_model_beats_guessing_by_its_labels_or_its_probabilities(f1, log_loss, skill, better):
    assert beats_guessing(scores(f1, log_loss, skill), scores(0.8, 0.5)) is better


def test_the_best_model_is_best_on_average_and_not_by_a_lucky_seed():
    runs = [findings(model=model, f1=f1) for model, f1 in [("rf", 0.99), ("lr", 0.85), ("rf", 0.7), ("lr", 0.9)]]
    assert best(runs) is runs[1]


def test_log_loss_breaks_a_tie():
    runs = [findings(model="nb", scores=scores(1, 0.2)), findings(model="lr", scores=scores(1, 0.1))]
    assert best(runs).model == "lr"


def test_top_features_leave_out_unused_ones_and_identifiers():
    run = findings(features(list("abcd"), shap=[1, 0, 3, np.nan]))
    assert list(top_features(run, 4)["shap"].items()) == [("c", 0.75), ("a", 0.25)]
    assert top_features(run, 1).index.tolist() == ["c"]


def test_a_column_goes_only_if_all_of_its_features_do():
    table = features(
        ["in_year", "in_day", "out_year", "out_day", "bed"],
        column=["in", "in", "out", "out", "bed"],
        keep_default=[False, True, False, False, True],
        distinct=[1, 31, 1, 31, 9],
        reason_default=["constant", "useful", "constant", "no link", "useful"],
    )
    assert dropped_columns(findings(table), "default") == {"out": "no link"}


def test_a_sound_run_has_no_warning():
    assert warnings(findings()) == []


def test_a_model_no_better_than_guessing_is_flagged():
    (warning,) = warnings(findings(scores=scores(0.5, 0.7)))
    assert "no better than guessing" in warning


@pytest.mark.parametrize(("shap", "words"), [(np.nan, "did not see it"), (0.4, "trained on it")])
def test_a_leaking_identifier_is_flagged_with_whether_the_model_saw_it(shap, words):
    (warning,) = warnings(findings(features(["row", "age"], leak=[True, False], shap=[shap, 1])))
    assert '"row"' in warning
    assert words in warning


def test_an_ordinary_column_that_gives_the_target_away_is_flagged():
    (warning,) = warnings(findings(features(["refund", "age"], class_information=[0.99, 0.3])))
    assert 'gives the target away: "refund".' in warning


def test_classes_with_a_handful_of_rows_are_named_smallest_first():
    classes = pd.DataFrame({"label": ["home", "moved", "died"], "train": [300, 27, 6], "test": [100, 9, 2]})
    (warning,) = warnings(findings(classes=classes))
    assert '"died" (2), "moved" (9).' in warning


@pytest.mark.parametrize(
    ("columns", "flagged"),
    [
        ({}, True),
        ({"redundancy": 0.5}, False),
        ({"redundant_with": None, "duplicate_of": [None, "cm", None]}, True),
        ({"shap": [0.01, 0.01, 1]}, False),
        ({"column": ["size", "size", "age"]}, False),
    ],
)
def test_correlated_columns_are_flagged_where_they_matter(columns, flagged):
    twins = {"redundancy": [0, 0.97, 0], "redundant_with": [None, "cm", None], "shap": [1, 1, 1]}
    found = warnings(findings(features(["cm", "inches", "age"], **twins | columns)))
    assert ['"inches" with "cm"' in warning for warning in found] == [True] * flagged


def test_standardised_inputs_are_flagged_and_a_long_list_is_cut():
    (warning,) = warnings(findings(features(2000, standardised=True)))
    assert 'standardised: "f0", "f1", "f2" and 1,997 more.' in warning


def test_each_warning_is_one_short_line_whatever_the_names():
    found = warnings(hostile_findings(scores=scores(0.1, 5)))
    assert len(found) == 4
    assert all(warning.isprintable() and len(warning) < 450 for warning in found)
