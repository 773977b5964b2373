"""The numeric columns of a valuation, and which end of each a rule would drop."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Metric:
    label: str
    drop: Literal["high", "low"]
    needs_target: bool = False


METRICS: dict[str, Metric] = {
    "variability": Metric("Variability", "high"),
    "cov": Metric("CoV", "high"),
    "entropy": Metric("Entropy", "low"),
    "top_share": Metric("Top share", "high"),
    "missing_share": Metric("Missing share", "high"),
    "identifier_likeness": Metric("Likeness to an identifier", "high"),
    "redundancy": Metric("Redundancy", "high"),
    "novelty": Metric("Novelty", "low"),
    "information": Metric("Information", "low", needs_target=True),
    "p_value": Metric("P-value", "high", needs_target=True),
    "conditional_information": Metric("Conditional information", "low", needs_target=True),
    "conditional_p_value": Metric("Conditional p-value", "high", needs_target=True),
    "class_information": Metric("Class-balanced information", "low", needs_target=True),
    "pair_information": Metric("Information in a pair", "low", needs_target=True),
    "stake": Metric("Stake", "low", needs_target=True),
}
