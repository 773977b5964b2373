"""Mutual information from tables of counts, corrected for chance.

Everything here is in nats summed over rows, which is half of the G statistic. When a feature tells nothing, that sum
is close to a gamma variable whose variance equals its mean.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dvfi.valuation.bins import Bins

type Floats = NDArray[np.float64]

FALSE_ALARMS = 0.05  # the chance that any of a family of tests passes by luck
_BLOCK = 1 << 17  # cells counted at a time: small enough to stay in the cache


@dataclass(frozen=True)
class Information:
    """What each feature tells about each class. Summed over classes, `observed` is the rows times the information."""

    observed: Floats  # (features, classes)
    chance: Floats  # the mean of `observed` if the classes were shuffled
    inflation: Floats  # (features, 1): how many rows are worth one independent row

    @staticmethod
    def join(parts: Sequence[Information]) -> Information:
        fields = zip(*((part.observed, part.chance, part.inflation) for part in parts), strict=True)
        return Information(*map(np.concatenate, fields))

    def __getitem__(self, features: NDArray[np.intp]) -> Information:
        return Information(self.observed[features], self.chance[features], self.inflation[features])

    @property
    def excess(self) -> Floats:
        return self.observed - self.inflation * self.chance

    def overall(self) -> Information:
        """The same with the classes summed into one."""
        return Information(self.observed.sum(1, keepdims=True), self.chance.sum(1, keepdims=True), self.inflation)

    def at_most(self, deviations: float) -> Floats:
        """The excess, given the benefit of the doubt."""
        return self.excess + deviations * self.inflation * np.sqrt(self.chance)

    def at_least(self, n_tests: int) -> Floats:
        """The excess, less the most that luck gives in `n_tests` tries: P(X > m + sqrt(2mt) + t) <= exp(-t)."""
        t = math.log(n_tests / FALSE_ALARMS)
        return self.excess - self.inflation * (np.sqrt(2 * self.chance * t) + t)

    def p_values(self) -> Floats:
        """Each feature's G-test of independence, by Wilson and Hilferty's cube root."""
        observed, chance = self.observed.sum(1) / self.inflation[:, 0], self.chance.sum(1)
        shape = np.maximum(chance, 0.5)
        z = (np.cbrt(np.maximum(observed, 0) / shape) - 1 + 1 / (9 * shape)) * np.sqrt(9 * shape)
        return np.where(chance > 1e-9, [math.erfc(value / math.sqrt(2)) / 2 for value in z], 1.0)


def measure(tables: NDArray[np.intp], inflation: Floats | None = None) -> Information:
    """The information in counts of shape (features, strata, bins, classes), given the stratum.

    A cell N with margins a and b in a stratum of n rows adds N ln(N / m), where m = ab / n. Under shuffling N is
    hypergeometric, and E[N ln N] = m E[ln(1 + M)], where M is hypergeometric with a, b and n each one less. We expand
    E[ln(1 + M)] about the mean of M, with a denominator that keeps it within a few percent in sparse tables too, where
    counting degrees of freedom fails.
    """
    n_features, n_classes = tables.shape[0], tables.shape[-1]
    in_bin, in_class = tables.sum(3), tables.sum(2)
    feature, stratum, bin_, class_ = np.nonzero((in_bin[..., None] > 0) & (in_class[:, :, None] > 0))
    cell = tables[feature, stratum, bin_, class_]
    a, b = in_bin[feature, stratum, bin_].astype(float), in_class[feature, stratum, class_].astype(float)
    n = in_bin.sum(2)[feature, stratum].astype(float)
    expected, others = a * b / n, np.maximum(n - 1, 1)
    mean = (a - 1) * (b - 1) / others
    variance = mean * (n - a) * (n - b) / (others * np.maximum(n - 2, 1))
    observed = cell * np.log(np.maximum(cell, 1) / expected)
    chance = expected * (np.log((1 + mean) / expected) - variance / (2 * mean * (mean + 7 / 6) + 3.6))

    def total(terms: Floats) -> Floats:
        sums = np.bincount(feature * n_classes + class_, terms, n_features * n_classes)
        return np.maximum(sums, 0).reshape(n_features, n_classes)

    return Information(
        total(observed), total(chance), np.ones((n_features, 1)) if inflation is None else inflation[:, None]
    )


def cross(bins: Bins, width: int, other: NDArray[np.intp], n_other: int) -> NDArray[np.intp]:
    """Counts of shape (features, width, n_other): each row of `bins`, with values under `width`, against `other`."""
    step, size = max(1, _BLOCK // len(other)), width * n_other
    offsets = np.arange(min(step, len(bins)))[:, None] * size + other * width
    blocks = (bins[start : start + step] for start in range(0, len(bins), step))
    counts = [np.bincount((offsets[: len(block)] + block).ravel(), minlength=len(block) * size) for block in blocks]
    return np.concatenate(counts).reshape(len(bins), n_other, width).transpose(0, 2, 1)
