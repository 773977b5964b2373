"""Fit a rule's cuts on many runs, and test the published rule on the same ones."""

import math
from dataclasses import dataclass, fields
from typing import Any

import pandas as pd

from dvfi.analysis.claims import check_claims, correlate
from dvfi.analysis.conformal import datasets_needed
from dvfi.analysis.evidence import Evidence
from dvfi.analysis.importance_lost import ALL_KINDS, fit_cuts, judge_published
from dvfi.analysis.pool import Pool, pool_runs
from dvfi.analysis.retraining import fit_ladders
from dvfi.errors import InputError
from dvfi.selection.rule import PAPER, Rule, combined_rule

COMBINED = ("default", "default_no_target")


@dataclass(frozen=True, eq=False)
class Thresholds:
    """What the runs say. A cut that is NaN means that none is safe.

    In `rules` and `cuts`, `cut_mild` and `cut_bold` are a 90% bootstrap interval, and `share_dropped`, `harmed` and the
    losses are those of each dataset at the cut that the others choose.

    Attributes:
        rule: The combined rule at its fitted cuts, with its evidence.
        needed: The fewest datasets that certify a cut at this risk.
        left_out: How many runs were not used, by reason.
        datasets: A row a merged dataset: its names, runs and size.
        rules: A row a ladder, judged by retraining. Losses are in points of weighted F1. `paper` is the published rule.
        held_out: A row a ladder and dataset: its `own_cut`, the others' `cut`, and what that costs it.
        curves: A row a ladder, dataset and cut: the share of columns dropped, and the losses.
        cuts: A row a metric, form, measure and kind, judged by importance lost. Losses are shares of the importance.
        own_cuts: A row a metric, form, measure and dataset: its own boldest safe cut on features of all kinds.
        published: The importance lost, by measure, to the published rule and to dropping negative CoV.
        correlations: The mean over datasets of each metric's rank correlation with each measure, and its interval.
        agreement: The same for each two measures.
        claims: The paper's side claims, each with a verdict (`holds`, `fails` or `untested`) and its evidence.
    """

    rule: Rule
    risk: float
    tolerance: float
    importance_tolerance: float
    needed: int
    left_out: dict[str, int]
    datasets: pd.DataFrame
    rules: pd.DataFrame
    held_out: pd.DataFrame
    curves: pd.DataFrame
    cuts: pd.DataFrame
    own_cuts: pd.DataFrame
    published: pd.DataFrame
    correlations: pd.DataFrame
    agreement: pd.DataFrame
    claims: pd.DataFrame

    def tables(self) -> dict[str, pd.DataFrame]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in values.items() if isinstance(value, pd.DataFrame)}


def fit_thresholds(
    evidence: Evidence, *, risk: float = 0.1, tolerance: float = 1.0, importance_tolerance: float = 0.05
) -> Thresholds:
    """The boldest cuts that harm a new dataset with probability at most `risk`.

    A dataset is harmed by losing over `tolerance` points of weighted F1 on retraining, or, for a cut on a single
    metric, over the share `importance_tolerance` of a measure's importance.
    """
    check_limits(risk, tolerance)
    if not 0 <= importance_tolerance < 1:
        raise InputError(f"The importance tolerance is a share, from 0 to 1, not {importance_tolerance}. Try 0.05.")
    pool = pool_runs(evidence)
    rules, held_out, curves = fit_ladders(pool, tolerance=tolerance, risk=risk)
    cuts, own_cuts = fit_cuts(pool, tolerance=importance_tolerance, risk=risk)
    published = judge_published(pool, tolerance=importance_tolerance)
    correlations, agreement = correlate(pool)
    terms: dict[str, Any] = {
        "risk": risk,
        "tolerance": tolerance,
        "importance_tolerance": importance_tolerance,
        "needed": datasets_needed(risk),
        "left_out": pool.left_out,
    }
    return Thresholds(
        rule=_rule(pool, rules, cuts, terms),
        **terms,
        datasets=_datasets(pool),
        rules=rules,
        held_out=held_out,
        curves=curves,
        cuts=cuts,
        own_cuts=own_cuts,
        published=published,
        correlations=correlations,
        agreement=agreement,
        claims=check_claims(agreement, published, tolerance=importance_tolerance, risk=risk),
    )


def check_limits(risk: float, tolerance: float) -> None:
    datasets_needed(risk)
    if not 0 <= tolerance < math.inf:
        raise InputError(f"The tolerance is a loss in points of weighted F1, 0 or more, not {tolerance}. Try 1.")


def _datasets(pool: Pool) -> pd.DataFrame:
    table = pool.runs.groupby("dataset").agg(
        names=("name", lambda names: ", ".join(sorted(set(names)))),
        runs=("run_id", "size"),
        models=("model", "nunique"),
        splits=("split", "nunique"),
        train_rows=("train_rows", "max"),
        features=("features", "max"),
    )
    return table.reset_index().astype({"dataset": str})


def _rule(pool: Pool, rules: pd.DataFrame, cuts: pd.DataFrame, terms: dict[str, Any]) -> Rule:
    """The sizes in the evidence are those of the runs that were retrained, since the rule's cuts rest on them alone."""
    fits = {row.pop("ladder"): row for row in _records(rules)}
    combined = [fits.get(name, {}) for name in COMBINED]
    behind = pool.runs.loc[pool.ladders["run"].unique()]
    shown = cuts[cuts["metric"].isin([cut.metric for cut in PAPER.cuts]) & (cuts["kind"] == ALL_KINDS)]
    evidence = {
        "certified": all(fit.get("certified") for fit in combined),
        "datasets": len(pool.datasets),
        "runs": len(pool.runs),
        **terms,
        **{size: _range(behind[size]) for size in ("train_rows", "features")},
        "retraining": fits,
        "importance_lost": {
            metric if form == "absolute" else f"{metric}_{form}": _records(group.set_index("measure")[["cut"]].T)[0]
            for (metric, form), group in shown.groupby(["metric", "form"])
        },
    }
    return combined_rule("fitted", combined[0].get("cut"), combined[1].get("cut"), evidence)


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Rows as JSON holds them, with None for NaN."""
    return list(table.round(6).astype(object).where(table.notna(), None).to_dict("records"))


def _range(sizes: pd.Series) -> list[int] | None:
    return [int(sizes.min()), int(sizes.max())] if sizes.notna().any() else None
