"""The threshold study: read the store, fit, and record the analysis there as a run."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from dvfi.analysis.thresholds import Thresholds, check_limits, fit_thresholds
from dvfi.job.result import Result
from dvfi.report.thresholds import thresholds_files
from dvfi.report.thresholds_text import answer, guarantee
from dvfi.selection.ladder import LADDERS
from dvfi.text import to_json
from dvfi.tracking.evidence import load_evidence
from dvfi.tracking.parent import parent_run
from dvfi.tracking.store import Store, open_store

_LOGGED = ("cut", "share_dropped", "harmed", "worst_loss")


@dataclass(frozen=True)
class Analysis:
    run_id: str
    experiment_id: str
    store: Store
    thresholds: Thresholds


def run_thresholds(experiments: Sequence[str], *, risk: float, tolerance: float) -> Analysis:
    """The run is made last, so a store with nothing to fit on is left as it was."""
    check_limits(risk, tolerance)
    store = open_store(create=False)
    fit = fit_thresholds(load_evidence(experiments, store), risk=risk, tolerance=tolerance)
    result = Result(
        "thresholds",
        f"{' '.join(answer(fit))} {guarantee(fit)} Start with the artifact `report.html`.",
        params={"risk": str(risk), "tolerance": str(tolerance), "experiments": to_json(list(experiments))},
        metrics=_metrics(fit),
        files=thresholds_files(fit),
    )
    with parent_run(store, "thresholds", result.name, {}) as parent:
        parent.describe(result)
    return Analysis(parent.run_id, parent.experiment_id, store, fit)


def _metrics(fit: Thresholds) -> dict[str, float]:
    """Only our own ladders: the name of a stored one may be no valid key."""
    rules = fit.rules[fit.rules["ladder"].isin([*LADDERS, "paper"])].to_dict("records")
    values = {f"{row['ladder']}_{name}": float(row[name]) for row in rules for name in _LOGGED}
    counts = {"datasets": len(fit.datasets), "runs": fit.rule.evidence["runs"]}
    return counts | {key: value for key, value in values.items() if not math.isnan(value)}
