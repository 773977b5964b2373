"""A threshold fit in words and rounded figures. The terminal and the page say the same."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from dvfi.analysis.conformal import exceeds
from dvfi.analysis.findings import MEASURES
from dvfi.analysis.importance_lost import ALL_KINDS
from dvfi.analysis.pool import left_out_text
from dvfi.analysis.retraining import PUBLISHED
from dvfi.analysis.thresholds import COMBINED, Thresholds
from dvfi.report.page import MISSING, number, percent, points
from dvfi.report.scatter import TITLES
from dvfi.text import counted
from dvfi.valuation.metrics import METRICS

type Row = Mapping[Hashable, Any]

_LADDERS = {
    "default": "Combined, with a target",
    "default_no_target": "Combined, no target",
    "variability": "Variability",
    "cov": "CoV",
    "cov_relative": "CoV, relative",
    PUBLISHED: "Published rule",
}


@dataclass(frozen=True)
class Table:
    """Cells as text. The first `labels` columns are words, and the rest are figures."""

    caption: str
    header: list[str]
    rows: list[list[str]]
    labels: int = 1


def ladder_name(ladder: str) -> str:
    return _LADDERS.get(ladder, ladder)


def answer(fit: Thresholds) -> list[str]:
    """What the combined rule may drop, with a target and without, and what the published rule does."""
    rules = {row["ladder"]: row for row in fit.rules.to_dict("records")}
    if not rules:
        return ["No cut could be fitted for the rule: no run was retrained. Use `dvfi run`, or give the training data."]
    cases = zip(("With a target", "Without a target"), COMBINED, (fit.rule.cuts, fit.rule.cuts_no_target), strict=True)
    lines = []
    for case, ladder, cuts in cases:
        if cuts:
            limits = " or ".join(f"{METRICS[cut.metric].label.lower()} {_side(cut.metric, cut.value)}" for cut in cuts)
            effect = _effect("Fitted without the dataset that it is tried on, this", rules[ladder])
            lines.append(f"{case}, drop features with {limits}. {effect}".strip())
        else:
            why = _why_none(fit, ladder)
            lines.append(f"{case}, there is no safe threshold{why}. Only identifiers, constants and duplicates go.")
    return lines + ([_effect("The published rule", rules[PUBLISHED])] if PUBLISHED in rules else [])


def guarantee(fit: Thresholds) -> str:
    harm = f"loses over {fit.tolerance:g} point{'s' * (fit.tolerance != 1)} of weighted F1"
    risk = f"{100 * fit.risk:g}%"
    if fit.rule.evidence["certified"] and not (fit.rule.cuts or fit.rule.cuts_no_target):
        return f"No cut keeps the chance that a new dataset {harm} within {risk}."
    if fit.rule.evidence["certified"]:
        return f"Certified: the chance that a new dataset like these {harm} at a fitted cut is at most {risk}."
    had = min(fit.rules.set_index("ladder")["datasets"].get(ladder, 0) for ladder in COMBINED)
    return (
        f"Uncertified: a risk of {risk} needs {counted(fit.needed, 'dataset')} with retraining, and this "
        f"has {had}." + f" Each cut is only the boldest at which none of them {harm}." * bool(had)
    )


def basis(fit: Thresholds) -> str:
    text = f"{counted(fit.rule.evidence['runs'], 'run')} on {counted(len(fit.datasets), 'dataset')}"
    if rows := fit.rule.evidence["train_rows"]:
        text += f", of {_span(*rows)} training rows and {_span(*fit.rule.evidence['features'])} features"
    text += f". Runs left out: {left_out_text(fit.left_out) or 'none'}."
    if len(fit.rules) and (other := fit.rules["other_rungs"].max()):
        text += f" Retrained at other cuts than the rest, and so not in every row: {counted(other, 'dataset')}."
    return text


def rules_table(fit: Thresholds) -> Table:
    return Table(
        "By retraining. Each dataset is scored at the cut that the others choose; losses are in points.",
        ["Rule", "Cut", "90% interval", "Columns dropped", "Harmed", "Worst loss", "Mean macro F1 loss"],
        [
            [
                ladder_name(row["ladder"]),
                *([MISSING, MISSING] if row["ladder"] == PUBLISHED else [_cut(row), _interval(row)]),
                percent(row["share_dropped"], 0),
                _harmed(row),
                *(_loss(row[name]) for name in ("worst_loss", "f1_macro_loss")),
            ]
            for row in fit.rules.to_dict("records")
        ],
    )


def cuts_table(fit: Thresholds, form: str = "absolute", kind: str = ALL_KINDS, *, shares: bool = False) -> Table:
    """Each metric's safe cut by measure, and with `shares`, how much of the features it drops."""
    cuts = fit.cuts[(fit.cuts["form"] == form) & (fit.cuts["kind"] == kind)]
    cells = {
        (row["metric"], row["measure"]): _cut(row)
        + (f" ({percent(row['share_dropped'], 0)})" if shares and pd.notna(row["cut"] + row["share_dropped"]) else "")
        for row in cuts.to_dict("records")
    }
    rows = [
        [
            f"{METRICS[metric].label} {'≥' if METRICS[metric].drop == 'high' else '≤'}",
            *(cells.get((metric, measure), MISSING) for measure in MEASURES),
        ]
        for metric in cuts["metric"].unique()
    ]
    caption = (
        f"By importance. The boldest cut on one metric that loses at most {100 * fit.importance_tolerance:g}% of a "
        f"measure{'; in brackets, the features dropped' * shares}. * is uncertified."
    )
    return Table(caption, ["Drop if", *(TITLES[measure] for measure in MEASURES)], rows)


def published_table(fit: Thresholds) -> Table:
    names = {PUBLISHED: _LADDERS[PUBLISHED], "negative_cov": "Negative CoV"}
    return Table(
        f"The importance that lies in what the paper would drop. Over {100 * fit.importance_tolerance:g}% is harm.",
        ["Rule", "Measure", "Features dropped", "Mean lost", "Worst lost", "Harmed"],
        [
            [
                names[row["rule"]],
                TITLES[row["measure"]],
                *(percent(row[name], 0) for name in ("share_dropped", "mean_loss", "worst_loss")),
                _harmed(row),
            ]
            for row in fit.published.to_dict("records")
        ],
        labels=2,
    )


def claims_table(fit: Thresholds) -> Table:
    return Table(
        "What the paper claims besides its rule.",
        ["Claim", "Verdict", "Evidence"],
        fit.claims.to_numpy().tolist(),
        labels=3,
    )


def datasets_table(fit: Thresholds) -> Table:
    sizes = ("runs", "models", "splits", "train_rows", "features")
    return Table(
        "Runs that share a name, a fingerprint, or their columns and target are one dataset.",
        ["Dataset", "Runs", "Models", "Splits", "Training rows", "Features"],
        [[row["names"], *(number(row[size]) for size in sizes)] for row in fit.datasets.to_dict("records")],
    )


def _why_none(fit: Thresholds, ladder: str) -> str:
    mildest = fit.curves[fit.curves["ladder"] == ladder].drop_duplicates("dataset")
    harmed = exceeds(mildest["f1_weighted_loss"], fit.tolerance).sum()
    return f", as the mildest cut harms {harmed} of {counted(len(mildest), 'dataset')}" if harmed else ""


def _side(metric: str, cut: float) -> str:
    return f"of {number(cut)} or {'more' if METRICS[metric].drop == 'high' else 'less'}"


def _effect(subject: str, row: Row) -> str:
    if pd.isna(row["harmed"]):
        return ""
    of = counted(row["datasets"], "dataset")
    return f"{subject} drops {row['share_dropped']:.0%} of the columns, and harms {row['harmed']:.0f} of {of}."


def _harmed(row: Row) -> str:
    return MISSING if pd.isna(row["harmed"]) else f"{row['harmed']:.0f} of {row['datasets']}"


def _cut(row: Row) -> str:
    return "none" if pd.isna(row["cut"]) else _value(row["cut"]) + "*" * (not row["certified"])


def _interval(row: Row) -> str:
    return MISSING if pd.isna(row["cut_bold"]) else f"{_value(row['cut_mild'])} to {_value(row['cut_bold'])}"


def _value(cut: float) -> str:
    return "none" if pd.isna(cut) else f"{cut:g}"


def _loss(loss: float) -> str:
    return points(loss / 100).removeprefix("+")


def _span(low: int, high: int) -> str:
    return f"{low:,}" if low == high else f"{low:,} to {high:,}"
