"""What a run's numbers say."""

from collections.abc import Mapping, Sequence
from statistics import fmean

import pandas as pd

from dvfi.analysis.findings import Findings
from dvfi.analysis.relation import shares
from dvfi.selection.reasons import GIVES_AWAY
from dvfi.text import listed, one_line, quoted

SKILL = 2.5  # standard deviations
HANDFUL = 10  # test rows
MASKING = 0.9  # redundancy
MATTERS = 1 / 3  # of the largest SHAP share
NAMED = 3


def beats_guessing(scores: Mapping[str, float], majority: Mapping[str, float]) -> bool:
    """Whether a model is beyond luck, and better than the majority-class guess in its labels or its probabilities."""
    better = scores["f1_weighted"] > majority["f1_weighted"] or scores["log_loss"] < majority["log_loss"]
    return better and scores["skill"] >= SKILL


def merit(scores: Sequence[Mapping[str, float]]) -> tuple[float, float]:
    """What models are ranked by, given the scores of one's runs: mean weighted F1, and for a tie, mean log loss."""
    return fmean(run["f1_weighted"] for run in scores), -fmean(run["log_loss"] for run in scores)


def best(findings: Sequence[Findings]) -> Findings:
    """Of one dataset's runs, the first run of the best model. The luckiest of several seeds would flatter it."""
    return max(findings, key=lambda run: merit([other.scores for other in findings if other.model == run.model]))


def top_features(findings: Findings, n: int) -> pd.DataFrame:
    """The six shares of at most `n` features that the model uses, indexed by feature, the largest SHAP share first."""
    table = shares(findings.features)
    return table[table["shap"] > 0].nlargest(n, "shap")


def dropped_columns(findings: Findings, rule: str) -> dict[str, str]:
    """The columns of which a rule keeps no feature, each with the reason for its most varied feature."""
    features = findings.features
    gone = features[~features[f"keep_{rule}"].groupby(features["column"]).transform("any")]
    telling = gone.loc[gone.groupby("column", sort=False)["distinct"].idxmax()]
    return dict(zip(telling["column"], telling[f"reason_{rule}"], strict=True))


def headline(findings: Findings) -> dict[str, float]:
    """The numbers that sum a run up, as its metrics. Those of single features stay in files, and bury nothing."""
    return {
        **findings.scores,
        **{f"majority_{name}": value for name, value in findings.majority.items()},
        **{f"{name}_seconds": value for name, value in findings.seconds.items()},
        **{f"rule_{rule}_{name}": value for rule, outcome in findings.rules.items() for name, value in outcome.items()},
    }


def warnings(findings: Findings) -> list[str]:
    """What makes the run's results hard to trust, the gravest first. Each is one line of plain text."""
    checks = (_guessing, _leaks, _giveaways, _small_classes, _masking, _standardised)
    return [warning for check in checks if (warning := check(findings))]


def _guessing(findings: Findings) -> str | None:
    if beats_guessing(findings.scores, findings.majority):
        return None
    return (
        f"{one_line(findings.model, 40)} is no better than guessing (weighted F1 "
        f"{findings.scores['f1_weighted']:.1%}; the majority class gets {findings.majority['f1_weighted']:.1%}). "
        "Its importances say little about the data."
    )


def _leaks(findings: Findings) -> str | None:
    leaking = findings.features[findings.features["leak"]]
    if leaking.empty:
        return None
    effect = (
        "The model trained on it, so its scores will not hold on new rows."
        if leaking["shap"].notna().any()
        else "The model did not see it, but check whether other columns leak too."
    )
    return f"An identifier gives the target away: {listed(leaking['column'].unique(), NAMED)}. {effect}"


def _giveaways(findings: Findings) -> str | None:
    columns = findings.features["column"][findings.features["class_information"] > GIVES_AWAY].unique()
    if not len(columns):
        return None
    return (
        f"A single column gives the target away: {listed(columns, NAMED)}. "
        "If it is only known after the target is, it is a leak: leave it out."
    )


def _small_classes(findings: Findings) -> str | None:
    small = findings.classes[findings.classes["test"] < HANDFUL].sort_values("test", kind="stable")
    if small.empty:
        return None
    named = listed(
        (f"{quoted(label)} ({rows})" for label, rows in zip(small["label"], small["test"], strict=True)), NAMED, str
    )
    subject = "A class has" if len(small) == 1 else f"{len(small):,} classes have"
    return f"{subject} only a handful of test rows: {named}. Macro scores can swing on a single row."


def _masking(findings: Findings) -> str | None:
    features = findings.features.set_index("feature")
    twins = features["duplicate_of"].combine_first(features["redundant_with"][features["redundancy"] >= MASKING])
    share, column = shares(findings.features)["shap"].dropna().to_dict(), features["column"].to_dict()
    # The parts of one date go or stay together, and a pair that the model hardly uses hides nothing.
    together = {
        (name, twin): share[name] + share[twin]
        for name, twin in twins.dropna().items()
        if name in share and twin in share and column[name] != column[twin]
    }
    enough = MATTERS * max(share.values(), default=0)
    pairs = [pair for pair in sorted(together, key=lambda pair: -together[pair]) if together[pair] >= enough]
    if not pairs:
        return None
    named = listed((f"{quoted(name)} with {quoted(twin)}" for name, twin in pairs), NAMED, str)
    return (
        f"Correlated columns mask each other: {named}. Each can stand in for the other, so both can look unimportant."
    )


def _standardised(findings: Findings) -> str | None:
    names = findings.features["feature"][findings.features["standardised"]]
    if names.empty:
        return None
    return f"Some inputs are already standardised: {listed(names, NAMED)}. With a mean near 0, their CoV is noise."
