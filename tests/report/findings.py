"""Findings made by hand, with random metrics and importances."""

from dataclasses import replace

import numpy as np
import pandas as pd

from dvfi.analysis.findings import REFERENCE_RF, REFERENCE_XGB, Findings
from dvfi.valuation.metrics import METRICS

HOSTILE = [
    "<script>window.hacked=1</script>",
    '"><img src=x onerror="window.hacked=1">',
    "=1+1",
    "$x^2$",
    r"$\oops{$",
    "${oops}",
    "{{ 7 * 7 }}",
    "患者年龄",
    "two\nlines 😀",
    "W" * 300,
]
SCORES = [f"{score}_{mean}" for score in ("precision", "recall", "f1") for mean in ("micro", "macro", "weighted")]


def scores(f1, log_loss=0.3, skill=9.0):
    return dict.fromkeys(SCORES, f1) | {"log_loss": log_loss, "skill": skill}


def features(names=8, *, model="xgb", seed=0, **columns):
    """A features table with these names, or so many. Keywords replace its columns."""
    names = [f"f{i}" for i in range(names)] if isinstance(names, int) else names
    n, random = len(names), np.random.default_rng(seed)
    frequency = random.integers(1, 60, n).astype(float)
    gain, cover = random.exponential(size=(2, n))
    boosted, forest = model if model == "xgb" else REFERENCE_XGB, model if model == "rf" else REFERENCE_RF
    table = {
        "feature": names,
        "column": names,
        "kind": "number",
        **{metric: random.random(n) / 2 for metric in METRICS},
        "variability": random.random(n) ** 3,
        "cov": random.lognormal(0, 1.5, n),
        "distinct": 50,
        "leak": False,
        "standardised": False,
        **dict.fromkeys(["duplicate_of", "redundant_with"], pd.Series([None] * n, dtype="str")),
        **{f"keep_{rule}": np.arange(n) % every != 1 for rule, every in (("paper", 4), ("default", 2))},
        **{f"reason_{rule}": f"as {rule} says" for rule in ("paper", "default")},
        "permutation": random.exponential(0.02, n),
        "permutation_std_error": 0.002,
        "permutation_log_loss": random.exponential(0.02, n),
        "permutation_log_loss_std_error": 0.002,
        "shap": random.exponential(size=n) ** 2,
        "shap_std_error": 0.05,
        "gain": gain,
        "cover": cover,
        "frequency": frequency,
        "total_gain": gain * frequency,
        "total_cover": cover * frequency,
        "gini": random.dirichlet(np.ones(n)),
        **{f"{measure}_source": model for measure in ("permutation", "shap")},
        **{f"{measure}_source": boosted for measure in ("gain", "cover", "frequency")},
        "gini_source": forest,
    }
    return pd.DataFrame(table | columns)


def findings(table=None, *, model="xgb", f1=0.9, labels=("no", "yes"), **changes):
    k = len(labels)
    outcome = {"share_dropped": 0.5, "f1_weighted_change": -0.004, "f1_macro_change": -0.02, "log_loss_change": 0.01}
    run = Findings(
        dataset="visits",
        model=model,
        seed=0,
        features=features(model=model) if table is None else table,
        scores=scores(f1),
        majority=scores(0.5, 0.69),
        seconds={"train": 3.0, "shap": 0.2},
        rules={"paper": outcome | {"f1_weighted_change": -0.123}, "default": outcome},
        rule="default",
        classes=pd.DataFrame({"label": labels, "train": 3 * (40 + k), "test": 40 + k}),
        confusion=(40 * np.eye(k, dtype=int) + 1).tolist(),
        trials=pd.DataFrame(
            {
                "number": range(4),
                "state": ["COMPLETE", "PRUNED", "FAIL", "COMPLETE"],
                "value": [0.8, 0.85, None, 0.9],
                "scaler": "robust",
            }
        ),
        winner={"scaler": "robust", "max_depth": "4"},
        steps=["Dropped 2 empty columns."],
        methods={"shap": "Exact, on 84 test rows."},
    )
    return replace(run, **changes)


def hostile_findings(**changes):
    table = features(HOSTILE, model=HOSTILE[0], leak=True, standardised=True, reason_default=HOSTILE)
    table = table.assign(redundancy=0.99, redundant_with=HOSTILE[::-1])
    named = {"dataset": HOSTILE[1], "steps": HOSTILE, "winner": dict(zip(HOSTILE, HOSTILE, strict=True))}
    return findings(table, model=HOSTILE[0], labels=HOSTILE, **named | changes)
