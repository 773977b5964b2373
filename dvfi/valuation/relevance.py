"""With a target: the information that is at stake if a feature is dropped."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from dvfi.data.features import Feature
from dvfi.data.table import Codes, Kind, Rows
from dvfi.valuation.alone import Alone
from dvfi.valuation.bins import bin_of_level, coarse_bin_count
from dvfi.valuation.information import Floats, Information
from dvfi.valuation.pairs import Indices, Pairs
from dvfi.valuation.sample import by_class
from dvfi.valuation.spread import Counts, entropy

MAX_ROWS = 20_000
MAX_COMPARED_CELLS = 200_000_000
MAX_STEPS = 64
DOUBT = 2.0  # standard deviations
CLASS_WEIGHT = 0.5
TAIL_WEIGHT = 0.1
LEAK_SHARE = 0.01


def relevance(
    features: Sequence[Feature], counts: Sequence[Counts], usable: Indices, y: Codes, groups: Codes | None, order: Rows
) -> pd.DataFrame:
    """The metrics that need a target. Only the `usable` features are compared with each other."""
    n_bins = coarse_bin_count(min(len(y), MAX_ROWS))
    coarse = [bin_of_level(feature, count, n_bins) for feature, count in zip(features, counts, strict=True)]
    alone = Alone.measure(features, counts, coarse, y, groups)
    names = np.array([feature.name for feature in features], dtype=object)
    whole, detailed = alone.coarse.overall(), alone.fine.overall()
    sure = np.maximum(whole.at_least(len(features)), detailed.at_least(len(features)))[:, 0] / len(y)
    identifier = np.array([feature.kind is Kind.IDENTIFIER for feature in features])
    columns = {
        "information": np.maximum(np.maximum(whole.excess[:, 0] / len(y), sure), 0),
        "p_value": np.minimum(
            np.where(whole.chance[:, 0] == detailed.chance[:, 0], 1, 2)
            * np.minimum(whole.p_values(), detailed.p_values()),
            1,
        ),
        "leak": identifier & (sure > LEAK_SHARE * entropy(np.bincount(y))),
    }
    frame = pd.DataFrame(columns, index=names)
    if not len(usable):
        return frame
    rows = by_class(order, y, MAX_ROWS)
    bins = np.stack([coarse[i][features[i].codes[rows]] for i in usable])
    pairs = Pairs(bins, y[rows], None if groups is None else groups[rows])
    return frame.join(_rank(pairs, alone.coarse[usable], alone.fine[usable], np.bincount(y), names[usable]))


def _class_shares(told: Floats, class_counts: Counts) -> Floats:
    return told / np.maximum(class_counts * np.log(class_counts.sum() / class_counts), 1e-9)


def _rank(pairs: Pairs, coarse: Information, fine: Information, class_counts: Counts, names: Floats) -> pd.DataFrame:
    p, n, m = len(names), class_counts.sum(), len(pairs.y)
    n_tests = p * len(class_counts)
    upper = coarse.overall().at_most(DOUBT)[:, 0] / n
    conditional, p_value = coarse.overall().excess[:, 0] / n, coarse.p_values()
    marginal = conditional.copy()
    shares = np.maximum(_class_shares(coarse.at_least(n_tests), class_counts), 0)
    given, partner, synergy = np.full(p, -1), np.full(p, -1), np.zeros(p)
    waiting = np.ones(p, dtype=bool)
    alone = pairs.alone.overall().excess[:, 0]

    def note(features: Indices, other: int, told: Information) -> None:
        gain = (told.overall().at_least(p * p)[:, 0] - np.maximum(alone[features], 0)) / m
        better = gain > synergy[features]
        synergy[features[better]], partner[features[better]] = gain[better], other
        if gain.max() > synergy[other]:
            synergy[other], partner[other] = gain.max(), features[gain.argmax()]

    n_steps = min(p - 1, int(np.clip(MAX_COMPARED_CELLS // (p * pairs.cost), 8, MAX_STEPS)))
    for _ in range(n_steps):
        pivot = int(np.argmax(np.where(waiting, np.maximum(upper, CLASS_WEIGHT * shares.mean(1)), -np.inf)))
        waiting[pivot] = False
        rest = np.flatnonzero(waiting)
        told = pairs.given(rest, pivot)
        bound = told.overall().at_most(DOUBT)[:, 0] / m
        lower = bound < upper[rest]
        at = rest[lower]
        upper[at], given[at] = bound[lower], pivot
        conditional[at], p_value[at] = told.overall().excess[lower, 0] / m, told.p_values()[lower]
        shares[rest] = np.minimum(shares[rest], np.maximum(_class_shares(told.excess, pairs.class_counts), 0))
        note(rest, pivot, told)
    if n_steps < p - 1:
        for feature, other in pairs.suspects():
            note(np.array([feature]), other, pairs.given(np.array([feature]), other))

    detail = (fine.overall().at_least(p) - 2 * np.maximum(coarse.overall().excess, 0))[:, 0] / n
    class_detail = _class_shares(fine.at_least(n_tests) - 2 * np.maximum(coarse.excess, 0), class_counts)
    by_classes = np.maximum(shares, class_detail).mean(1)
    own = np.max([upper, CLASS_WEIGHT * by_classes, synergy, detail], axis=0)
    order = np.argsort(own, kind="stable")
    tail = np.maximum.accumulate(np.cumsum(np.minimum(marginal, upper)[order]))[np.argsort(order)]
    named = np.append(names, None)
    columns = {
        "conditional_information": np.maximum(np.maximum(conditional, detail), 0),
        "conditional_p_value": p_value,
        "given": named[given],
        "class_information": by_classes,
        "pair_information": synergy,
        "partner": named[partner],
        "stake": np.maximum(own, TAIL_WEIGHT * tail),
        "_upper": upper,
        "_detail": detail,
        "_marginal": marginal,
        "_cond": conditional,
    }
    return pd.DataFrame(columns, index=names)
