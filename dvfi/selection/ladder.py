"""The fixed cuts at which every run retrains, so that thresholds can be fitted across runs."""

from collections.abc import Callable
from dataclasses import dataclass

from dvfi.selection.rule import Cut, Rule, combined_rule


@dataclass(frozen=True)
class Ladder:
    """A family of rules, and the cuts to try, mildest first. Each rule drops all that the one before it does."""

    cuts: tuple[float, ...]
    rule: Callable[[float], Rule]


def _with_target(cut: float) -> Rule:
    return combined_rule("default", cut, None)


def _without_target(cut: float) -> Rule:
    """The rule that ignores the target even where there is one, as there is in a run."""
    cuts = combined_rule("default_no_target", None, cut).cuts_no_target
    return Rule("default_no_target", cuts, cuts)


def _published_form(metric: str, *, relative: bool = False) -> Callable[[float], Rule]:
    def rule(cut: float) -> Rule:
        cuts = (Cut(metric, float(cut), relative),)
        return Rule(f"{metric}_relative" if relative else metric, cuts, cuts, guarded=False)

    return rule


LADDERS: dict[str, Ladder] = {
    "default": Ladder((0.004, 0.0075, 0.009, 0.011, 0.015), _with_target),
    "default_no_target": Ladder((0.05, 0.15, 0.2, 0.25, 0.35), _without_target),
    "variability": Ladder((0.99, 0.8, 0.4), _published_form("variability")),
    "cov": Ladder((31.3, 23.4, 11.85), _published_form("cov")),
    "cov_relative": Ladder((0.9, 0.55, 0.42, 0.23), _published_form("cov", relative=True)),
}
