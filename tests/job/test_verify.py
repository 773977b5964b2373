import numpy as np

from dvfi.job.verify import verify
from dvfi.selection.rule import load_rule
from tests.runs import planned, visits


def test_dropping_noise_costs_nothing_and_dropping_signal_does(tmp_path):
    dataset, _ = planned(visits(600), tmp_path)
    harmless, harmful = (verify(dataset, load_rule(name)).scores["f1_weighted"] for name in ("default", "paper"))
    assert harmless.low > -0.03
    assert harmful.low < harmful.change < harmful.high < -0.05


def test_nothing_is_judged_where_no_model_beats_guessing(tmp_path):
    frame = visits(600).assign(outcome=np.random.default_rng(1).choice(["a", "b"], 600, p=[0.8, 0.2]))
    verification = verify(planned(frame, tmp_path)[0], load_rule("default"))
    assert (verification.judged, verification.scores) == (False, {})


def test_a_model_that_only_recognises_the_group_is_not_judged(tmp_path):
    rng, patient = np.random.default_rng(0), np.arange(2000) // 5
    frame = visits(2000).assign(
        dose=rng.normal(size=400).round(3)[patient], patient=patient, outcome=(rng.random(400) < 0.25)[patient]
    )
    by_row, by_group = (
        verify(planned(frame, tmp_path, target="outcome", **options)[0], load_rule("default"))
        for options in ({"drop": ["patient"]}, {"group": "patient"})
    )
    assert (by_row.judged, by_group.judged) == (True, False)
