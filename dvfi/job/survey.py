"""What the runs on one split share: the valuation, the rules' verdicts, the reference models and the ladder."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dvfi.analysis.findings import REFERENCE_RF, REFERENCE_XGB
from dvfi.data.features import Feature
from dvfi.data.partition import stratified_sample
from dvfi.data.split import Split
from dvfi.data.table import Kind
from dvfi.importance.trees import tree_measures
from dvfi.job.reference import model_inputs, reference_forest, reference_xgb, retraining_losses
from dvfi.selection.ladder import LADDERS
from dvfi.selection.rule import Rule, load_rule
from dvfi.selection.select import dropped_features
from dvfi.valuation.valuate import value_features


@dataclass(frozen=True, eq=False)
class Survey:
    valuation: pd.DataFrame  # by feature, with `standardised`, and `keep_RULE` and `reason_RULE` for each rule
    rules: tuple[str, ...]  # the last is the one that the user asked about
    references: dict[str, pd.DataFrame]  # each reference model's tree measures
    ladder: pd.DataFrame
    reference_rows: int

    def dropped(self, rule: str) -> frozenset[str]:
        return dropped_features(self.valuation[f"keep_{rule}"], self.valuation["column"])

    def share_dropped(self, rule: str) -> float:
        return _share_dropped(self.valuation[f"keep_{rule}"], self.valuation["column"])


def rules_to_test(choice: str) -> dict[str, Rule]:
    """The published rule and the chosen one, which comes last, under the names that their metrics get."""
    names = {"default": ("paper", "default"), "paper": ("default", "paper")}.get(choice)
    if names:
        return {name: load_rule(name) for name in names}
    return {"paper": load_rule("paper"), "custom": load_rule(choice)}


def survey(
    split: Split,
    rules: Mapping[str, Rule],
    *,
    reference_rows: int,
    seed: int,
    keep: Collection[str] = (),
    ddof: int = 1,
    threads: int = 1,
    train: bool = True,
) -> Survey:
    """Value the training rows and apply the rules. Without `train`, there is no ladder: the test rows are not apart."""
    features = split.encoder.features(split.train)
    metrics = value_features(features, split.y_train, split.groups_train, ddof=ddof)
    valuation = metrics.assign(standardised=[_is_standardised(feature) for feature in features])
    for name, rule in rules.items():
        valuation = valuation.join(rule.decide(metrics, keep).add_suffix(f"_{name}"))

    sample = sampled(split, reference_rows, seed)
    ladder = _ladder(sample, metrics, seed, threads) if train else pd.DataFrame()
    return Survey(valuation, tuple(rules), _reference_measures(sample, seed, threads), ladder, len(sample.y_train))


def sampled(split: Split, rows: int, seed: int) -> Split:
    """The split with at most so many training rows."""
    kept = stratified_sample(split.y_train, rows, seed)
    return replace(
        split, train=split.train.take(kept), y_train=split.y_train[kept], groups_train=None, blocks_train=None
    )


def _reference_measures(split: Split, seed: int, threads: int) -> dict[str, pd.DataFrame]:
    X, _ = model_inputs(split)
    y = np.unique(split.y_train, return_inverse=True)[1]
    models = {REFERENCE_XGB: reference_xgb(seed), REFERENCE_RF: reference_forest(seed, threads)}
    return {name: tree_measures(model.fit(X.to_numpy(), y), X.columns) for name, model in models.items()}


def _ladder(split: Split, metrics: pd.DataFrame, seed: int, threads: int) -> pd.DataFrame:
    names, cuts, rules = zip(*_rungs(), strict=True)
    verdicts = [rule.decide(metrics)["keep"] for rule in rules]
    shares = [_share_dropped(keep, metrics["column"]) for keep in verdicts]
    losses = retraining_losses(split, [dropped_features(keep, metrics["column"]) for keep in verdicts], seed, threads)
    return pd.DataFrame({"ladder": names, "cut": cuts, "share_dropped": shares}).join(losses)


def _rungs() -> Iterator[tuple[str, float, Rule]]:
    yield "paper", np.nan, load_rule("paper")
    for name, ladder in LADDERS.items():
        for cut in ladder.cuts:
            yield name, cut, ladder.rule(cut)


def _share_dropped(keep: pd.Series, columns: pd.Series) -> float:
    """Of the columns: one is kept if any of its features is."""
    return float((~keep.groupby(columns).any()).mean())


def _is_standardised(feature: Feature) -> bool:
    """Whether someone centred and scaled it, perhaps on a few more rows than these: its CoV is then noise."""
    values = feature.values() if feature.kind == Kind.NUMBER else np.empty(0)
    values = values[np.abs(values) < 1e6]
    if len(values) < 2:
        return False
    slack = max(0.02, 2 / len(values) ** 0.5)
    return bool(abs(values.mean()) < slack and abs(values.std() - 1) < max(0.1, 2 * slack))
