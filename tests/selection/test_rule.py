import json
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from dvfi import InputError, valuate
from dvfi.selection.ladder import LADDERS
from dvfi.selection.rule import Cut, Rule, load_rule
from tests.valuation.tables import visits

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "rule-format-1.json"


def test_a_file_of_format_1_is_read_and_written_back():
    rule = load_rule(FORMAT_1)
    assert rule == Rule("clinic", (Cut("stake", 0.01),), (Cut("missing_share", 0.15), Cut("cov", 0.9, relative=True)))
    assert rule.to_dict() == json.loads(FORMAT_1.read_text())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "has format 2.*Upgrade dvfi"),
        ({"format": "1"}, 'no "format" number'),
        ({"cuts": None}, '"cuts" must be a list'),
        ({"cuts": [0.5]}, 'must have a "metric" and a "value"'),
        ({"cuts": [{"metric": "steak", "value": 1}]}, 'Did you mean "stake"'),
        ({"cuts": [{"metric": "cov", "value": float("nan")}]}, "must be a finite number"),
        ({"cuts_no_target": [{"metric": "stake", "value": 1}]}, "stake needs a target"),
    ],
)
def test_a_faulty_file_is_refused_with_its_fault(tmp_path, change, message):
    (path := tmp_path / "rule.json").write_text(json.dumps(json.loads(FORMAT_1.read_text()) | change))
    with pytest.raises(InputError, match=message):
        load_rule(path)


def test_an_absent_file_or_one_that_is_not_json_is_refused(tmp_path):
    with pytest.raises(InputError, match="Cannot read the rule"):
        load_rule(tmp_path / "rule.json")
    (tmp_path / "rule.json").write_text("cuts: []")
    with pytest.raises(InputError, match="not valid JSON"):
        load_rule(tmp_path / "rule.json")


def test_the_published_rule_drops_at_its_two_cuts_and_nothing_else():
    rows = np.arange(1000)
    X = pd.DataFrame({"at": rows % 400, "under": rows % 399, "constant": 1})
    X = X.assign(once=np.where(rows < 1, "Y", None), twice=np.where(rows < 2, "Y", None))
    keep = load_rule("paper").decide(valuate(X))["keep"]  # the flags' CoV is 31.6 and 22.3
    assert keep.index[~keep].tolist() == ["at", "once"]


def test_a_relative_cut_lies_between_the_finite_extremes():
    valuation = pd.DataFrame({"cov": [-10, 31, 33, 90, np.inf]})
    assert Cut("cov", 0.42, relative=True).drops(valuation).tolist() == [False, False, True, True, True]
    assert not Cut("cov", 0.42, relative=True).drops(valuation.iloc[:1]).any()


@pytest.mark.parametrize("name", LADDERS)
def test_each_rung_of_a_ladder_drops_all_that_the_one_before_it_does(name):
    X = visits()
    valuation = valuate(X, X.pop("outcome"))
    verdicts = [LADDERS[name].rule(cut).decide(valuation)["keep"] for cut in LADDERS[name].cuts]
    assert all((bolder <= milder).all() for milder, bolder in pairwise(verdicts))


def test_the_default_rule_is_certified_and_its_cuts_are_rungs():
    rule = load_rule("default")
    assert rule.evidence["with_target"]["certified"]
    assert rule.evidence["without_target"]["certified"]
    assert rule.cuts[0].value in LADDERS["default"].cuts
    assert rule.cuts_no_target[0].value in LADDERS["default_no_target"].cuts
