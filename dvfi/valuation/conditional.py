"""What each feature tells about the target once a more telling one is known."""

import numpy as np

from dvfi.valuation.information import Floats, Information
from dvfi.valuation.pairs import Indices, Pairs
from dvfi.valuation.sample import steps_within_budget
from dvfi.valuation.spread import Counts

MAX_STEPS = 64
DOUBT = 1.5  # standard deviations
CLASS_WEIGHT = 0.5


def class_shares(told: Floats, class_counts: Counts) -> Floats:
    """Information about each class, as a share of what would identify every row of it."""
    return np.maximum(told, 0) / np.maximum(class_counts * np.log(class_counts.sum() / class_counts), 1e-9)


class Conditional:
    """A greedy ranking by conditional mutual information (Fleuret, 2004), in nats a row.

    The most telling feature becomes a pivot, and each of the others is left with the least that it tells alone or given
    any one pivot. So of two near copies only the second loses its worth. A feature can also tell more given a pivot
    than alone, as in an exclusive-or: that gain is credited to both.

    Attributes:
        information: The least that a feature tells, with its `p_value` and the pivot that is `given` (or -1).
        upper: The same with the benefit of the doubt, so that few rows rule little out.
        shares: The same for each class, as `class_shares`. It is 0 unless the feature alone tells beyond doubt.
        synergy: The largest gain beyond doubt, with the `partner` that gives it (or -1).
    """

    def __init__(self, pairs: Pairs, alone: Information, class_counts: Counts) -> None:
        n_features, n_rows = len(alone.observed), class_counts.sum()
        self._pairs = pairs
        self.information, self.p_value = alone.overall().excess[:, 0] / n_rows, alone.p_values()
        self.upper = alone.overall().at_most(DOUBT)[:, 0] / n_rows
        self.shares = class_shares(alone.at_least(alone.observed.size), class_counts)
        self.given, self.partner = np.full(n_features, -1), np.full(n_features, -1)
        self.synergy = np.zeros(n_features)

        waiting = np.ones(n_features, dtype=bool)
        for _ in range(min(n_features - 1, MAX_STEPS, steps_within_budget(n_features * pairs.cost))):
            worth = np.maximum(self.upper, CLASS_WEIGHT * self.shares.mean(1))
            pivot = int(np.argmax(np.where(waiting, worth, -np.inf)))
            waiting[pivot] = False
            rest = np.flatnonzero(waiting)
            told = pairs.given(rest, pivot)
            self._lower(rest, pivot, told)
            self._credit(rest, pivot, told)
        if waiting.sum() > 1:
            for feature, other in pairs.suspects():
                self._credit(np.array([feature]), other, pairs.given(np.array([feature]), other))

    def _lower(self, features: Indices, pivot: int, told: Information) -> None:
        whole, n_rows = told.overall(), len(self._pairs.y)
        upper = whole.at_most(DOUBT)[:, 0] / n_rows
        lower = upper < self.upper[features]
        at = features[lower]
        self.upper[at], self.given[at] = upper[lower], pivot
        self.information[at], self.p_value[at] = whole.excess[lower, 0] / n_rows, told.p_values()[lower]
        self.shares[features] = np.minimum(self.shares[features], class_shares(told.excess, self._pairs.class_counts))

    def _credit(self, features: Indices, other: int, told: Information) -> None:
        alone = np.maximum(self._pairs.alone[features].overall().excess, 0)
        gain = (told.overall().at_least(len(self.synergy) ** 2) - alone)[:, 0] / len(self._pairs.y)
        better = gain > self.synergy[features]
        self.synergy[features[better]], self.partner[features[better]] = gain[better], other
        if gain.max() > self.synergy[other]:
            self.synergy[other], self.partner[other] = gain.max(), features[gain.argmax()]
