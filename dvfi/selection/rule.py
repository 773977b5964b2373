"""A rule: cuts on valuation metrics, held as plain data."""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from dvfi.data.table import Kind
from dvfi.errors import InputError, did_you_mean
from dvfi.selection import reasons
from dvfi.valuation.metrics import METRICS

FORMAT = 1
DEFAULT_RULE_FILE = Path(__file__).with_name("default.json")


@dataclass(frozen=True)
class Cut:
    """Drops the features at `value` or beyond it, towards the metric's droppable end.

    A relative value is a position between the table's smallest and largest finite values, from 0 to 1.
    """

    metric: str
    value: float
    relative: bool = False

    def __post_init__(self) -> None:
        if self.metric not in METRICS:
            raise InputError(f'There is no metric "{self.metric}". {did_you_mean(str(self.metric), METRICS)}')
        if isinstance(self.value, bool) or not isinstance(self.value, int | float) or not math.isfinite(self.value):
            raise InputError(f"The cut on {self.metric} must be a finite number.")
        if not isinstance(self.relative, bool):
            raise InputError(f'"relative" must be true or false in the cut on {self.metric}.')

    def threshold(self, valuation: pd.DataFrame) -> float:
        """The cut in the metric's own units. A relative cut on values with no range is NaN, and drops nothing."""
        if not self.relative:
            return self.value
        finite = valuation[self.metric][np.isfinite(valuation[self.metric])]
        low, high = finite.min(), finite.max()
        return low + self.value * (high - low) if high > low else math.nan

    def drops(self, valuation: pd.DataFrame) -> pd.Series:
        values, threshold = valuation[self.metric], self.threshold(valuation)
        return values >= threshold if METRICS[self.metric].drop == "high" else values <= threshold


@dataclass(frozen=True)
class Rule:
    """Drops a feature that any cut drops: `cuts` if the valuation had a target, and `cuts_no_target` if not.

    A `guarded` rule also drops what is free to drop (identifiers, constants and duplicates), and never drops all.
    """

    name: str
    cuts: tuple[Cut, ...]
    cuts_no_target: tuple[Cut, ...]
    guarded: bool = True
    evidence: Mapping[str, Any] = field(default_factory=dict, compare=False)

    def decide(self, valuation: pd.DataFrame, keep: Iterable[str] = ()) -> pd.DataFrame:
        """`keep` and `reason` for each feature of a valuation. The columns named in `keep` stay in any case."""
        has_target = bool(valuation["information"].notna().any())
        cuts = self.cuts if has_target else self.cuts_no_target
        asked = valuation["column"].isin(list(keep)).to_numpy()
        cut_off = valuation.index[np.any([cut.drops(valuation) for cut in cuts], axis=0) & ~asked]
        # A reason should not point to a feature that goes too.
        others = {key: valuation[key].mask(valuation[key].isin(cut_off)) for key in ("given", "redundant_with")}
        rows = valuation.assign(**others).to_dict("records")
        why = [reasons.free_to_drop(row) if self.guarded else None for row in rows]
        for cut in cuts:
            threshold = cut.threshold(valuation)
            for i in np.flatnonzero(cut.drops(valuation)):
                why[i] = why[i] or reasons.dropped(rows[i], cut.metric, threshold)
        kept = [reason is None for reason in why]
        why = [reason or reasons.kept(row, [cut.metric for cut in cuts]) for reason, row in zip(why, rows, strict=True)]
        for i in np.flatnonzero(asked):
            kept[i], why[i] = True, reasons.asked_for(rows[i])
        if self.guarded and rows and not any(kept):
            best = _best(valuation, "stake" if has_target else "novelty")
            kept[best], why[best] = True, reasons.last_left(rows[best])
        return pd.DataFrame({"keep": np.array(kept, dtype=bool), "reason": why}, index=valuation.index)

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "name": self.name,
            "guarded": self.guarded,
            "cuts": [asdict(cut) for cut in self.cuts],
            "cuts_no_target": [asdict(cut) for cut in self.cuts_no_target],
            "evidence": dict(self.evidence),
        }

    @classmethod
    def from_dict(cls, data: Any) -> Self:
        if not isinstance(data, dict) or type(data.get("format")) is not int or data["format"] < 1:
            raise InputError('It has no "format" number. Write a rule with `dvfi thresholds --output`.')
        if data["format"] > FORMAT:
            raise InputError(f"It has format {data['format']}, and this dvfi reads format {FORMAT}. Upgrade dvfi.")
        data = {"guarded": True, "evidence": {}} | data
        for key, (kind, words) in _FIELDS.items():
            if not isinstance(data.get(key), kind):
                raise InputError(f'"{key}" must be {words}.')
        try:
            cuts, cuts_no_target = (tuple(Cut(**cut) for cut in data[key]) for key in ("cuts", "cuts_no_target"))
        except TypeError, OverflowError:
            raise InputError('Each cut must have a "metric" and a "value", and may have "relative".') from None
        if needy := [cut.metric for cut in cuts_no_target if METRICS[cut.metric].needs_target]:
            raise InputError(f'{needy[0]} needs a target. Move its cut from "cuts_no_target" to "cuts".')
        return cls(data["name"], cuts, cuts_no_target, data["guarded"], data["evidence"])


_FIELDS = {
    "name": (str, "text"),
    "guarded": (bool, "true or false"),
    "cuts": (list, "a list of cuts"),
    "cuts_no_target": (list, "a list of cuts"),
    "evidence": (dict, "an object"),
}
_PAPER_CUTS = (Cut("variability", 0.4), Cut("cov", 23.4))
PAPER = Rule("paper", _PAPER_CUTS, _PAPER_CUTS, guarded=False)


def combined_rule(
    name: str, cut: float | None, cut_no_target: float | None, evidence: Mapping[str, Any] | None = None
) -> Rule:
    """A rule like the default one. Where no cut is safe, pass None: then only what is free to drop goes."""
    cuts = () if cut is None else (Cut("stake", float(cut)),)
    cuts_no_target = () if cut_no_target is None else (Cut("novelty", float(cut_no_target)),)
    return Rule(name, cuts, cuts_no_target, evidence=evidence or {})


def load_rule(source: str | Path) -> Rule:
    """The rule called "default" or "paper", or the one in a JSON file."""
    if source == "paper":
        return PAPER
    path = DEFAULT_RULE_FILE if source == "default" else Path(source)
    try:
        return Rule.from_dict(json.loads(path.read_bytes()))
    except OSError as error:
        raise InputError(
            f'Cannot read the rule {path}: {error.strerror}. Give "default", "paper" or a rule file.'
        ) from None
    except InputError as error:
        raise InputError(f"Cannot use the rule {path}. {error}") from None
    except ValueError, RecursionError:
        raise InputError(f"The rule {path} is not valid JSON. Write one with `dvfi thresholds --output`.") from None


def _best(valuation: pd.DataFrame, metric: str) -> int:
    """The position of the feature to keep when a rule would keep none: the best one that a model could use."""
    usable = (valuation["kind"] != Kind.IDENTIFIER) & (valuation["distinct"] > 1) & valuation["duplicate_of"].isna()
    keys = list(zip(~usable, valuation["leak"], -valuation[metric], valuation.index, strict=True))
    return keys.index(min(keys))
