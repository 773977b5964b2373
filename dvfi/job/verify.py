"""Check a rule on one table: retrain with and without what it drops, selecting inside each fold."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from dvfi.analysis.answer import beats_guessing
from dvfi.data.partition import folds, stratified_sample
from dvfi.data.prepare import Dataset
from dvfi.data.split import split_rows
from dvfi.data.table import Codes, Rows
from dvfi.job.quiet import quietly
from dvfi.job.reference import JUDGED, Retrainer, reference_xgb
from dvfi.job.survey import sampled
from dvfi.selection.rule import Rule
from dvfi.selection.select import dropped_features
from dvfi.threads import thread_map
from dvfi.training.scores import majority_guess, score, skill
from dvfi.valuation.valuate import value_features

FOLDS = 5
TRAINING_ROWS = 30_000
TEST_ROWS = 10_000  # of each fold
RESAMPLES = 400


@dataclass(frozen=True)
class Change:
    """A score with all columns and with the kept ones. The interval of their difference covers 95%."""

    all_columns: float
    kept_columns: float
    change: float
    low: float
    high: float


@dataclass(frozen=True)
class Verification:
    judged: bool  # False where no model beats guessing: then there is nothing to lose, and nothing is shown
    method: str
    scores: dict[str, Change]


def verify(dataset: Dataset, rule: Rule, *, seed: int = 0, n_jobs: int | None = None) -> Verification:
    parts = folds(dataset.target.codes, dataset.blocks, FOLDS, seed)
    with quietly():
        predictions = thread_map(partial(_predict, dataset, rule, seed), parts, n_jobs)
    rows, full, reduced, guess = (np.concatenate(arrays) for arrays in zip(*predictions, strict=True))
    y = dataset.target.codes[rows]
    blocks = rows if dataset.blocks is None else dataset.blocks[rows]
    before, after = (score(y, each) | {"skill": skill(y, each, blocks)} for each in (full, reduced))
    guessed = score(y, guess)

    method = f"XGBoost over {len(parts)} folds{' by group' * (dataset.groups is not None)}, tested on {len(y):,} rows"
    if not (beats_guessing(before, guessed) or beats_guessing(after, guessed)):
        return Verification(False, method, {})
    low, high = np.percentile(_resampled_changes(y, full, reduced, blocks, seed), [2.5, 97.5], axis=0)
    scores = {
        name: Change(before[name], after[name], after[name] - before[name], float(low[i]), float(high[i]))
        for i, name in enumerate(JUDGED)
    }
    return Verification(True, method, scores)


def _predict(dataset: Dataset, rule: Rule, seed: int, fold: tuple[Rows, Rows]) -> tuple[NDArray[np.generic], ...]:
    """A fold's test rows, and their probabilities from all columns, from the kept ones, and by guessing."""
    train, test = fold
    test = test[stratified_sample(dataset.target.codes[test], TEST_ROWS, seed)]
    split = split_rows(dataset, train, test)
    valuation = value_features(split.encoder.features(split.train), split.y_train, split.groups_train)
    dropped = dropped_features(rule.decide(valuation, dataset.keep)["keep"], valuation["column"])
    retrain = Retrainer(sampled(split, TRAINING_ROWS, seed), lambda: reference_xgb(seed))
    return (
        test,
        retrain.probabilities(frozenset()),
        retrain.probabilities(dropped),
        majority_guess(split.y_train, len(test), len(split.classes)),
    )


def _resampled_changes(
    y: Codes, full: NDArray[np.float64], reduced: NDArray[np.float64], blocks: Codes, seed: int
) -> NDArray[np.float64]:
    """A paired bootstrap over blocks, since the rows of one group are not independent."""
    rng, (_, block) = np.random.default_rng(seed), np.unique(blocks, return_inverse=True)
    n_blocks, changes = block.max() + 1, np.empty((RESAMPLES, len(JUDGED)))
    for change in changes:
        copies = np.bincount(rng.integers(n_blocks, size=n_blocks), minlength=n_blocks)
        rows = np.repeat(np.arange(len(y)), copies[block])
        before, after = score(y[rows], full[rows]), score(y[rows], reduced[rows])
        change[:] = [after[name] - before[name] for name in JUDGED]
    return changes
