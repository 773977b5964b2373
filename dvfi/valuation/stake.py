"""What is at stake if a feature is dropped: the one number that the default rule cuts when there is a target.

A classifier's lead over guessing grows as the square root of the information that it has (Pinsker's inequality), so
losing d nats out of a total T costs about d / sqrt(T). The same information matters more where there is little of it.
"""

from collections.abc import Sequence

import numpy as np

from dvfi.data.table import Rows
from dvfi.valuation.alone import Alone
from dvfi.valuation.bins import Binned
from dvfi.valuation.conditional import Conditional, class_shares
from dvfi.valuation.information import Floats
from dvfi.valuation.ranks import MAX_ROWS, Ranks
from dvfi.valuation.sample import evenly, steps_within_budget
from dvfi.valuation.spread import Counts, entropy

LEAST_TOTAL = 0.1  # of the target's entropy: added to the total, which may be 0
FULL_WORTH = 0.25  # a feature with less of its variance unexplained than this loses worth in proportion
TAIL_WEIGHT = 0.2


def stakes(
    features: Sequence[Binned], alone: Alone, conditional: Conditional, class_counts: Counts, order: Rows
) -> dict[str, Floats]:
    """`stake`, and the columns of the valuation that explain it."""
    n_rows, most = class_counts.sum(), entropy(class_counts)
    coarse, fine = alone.coarse, alone.fine
    marginal = coarse.overall().excess[:, 0] / n_rows
    # Pairs are compared in coarse bins, so they cannot speak against what only the fine ones show.
    detail = (fine.overall().at_least(len(features)) - 2 * np.maximum(coarse.overall().excess, 0))[:, 0] / n_rows
    class_detail = class_shares(fine.at_least(fine.observed.size) - 2 * np.maximum(coarse.excess, 0), class_counts)
    by_class = np.maximum(conditional.shares, class_detail).mean(1)

    total = max(marginal.max(), min(np.maximum(conditional.information, 0).sum(), most))
    scale = np.sqrt(total + LEAST_TOTAL * most) or 1.0
    own, in_pair = np.max([conditional.upper / scale, detail / scale, by_class], axis=0), conditional.synergy / scale
    rows = evenly(order, MAX_ROWS)
    n_steps = steps_within_budget(len(features) * len(rows))
    ranks = Ranks(features, rows, n_steps)
    unexplained = _unexplained(ranks, np.maximum(own, in_pair), n_steps)
    discount = np.minimum(unexplained / FULL_WORTH, 1)
    # Partners that are much alike matter for their small difference, so their likeness is not held against them.
    alike = ranks.correlation(conditional.partner) ** 2 > 1 - FULL_WORTH
    own = np.maximum(discount * own, np.where(alike, 1, discount) * in_pair)
    together = _with_all_weaker(discount * np.minimum(marginal, conditional.upper) / scale, own)
    return {
        "conditional_information": np.maximum(np.maximum(conditional.information, detail), 0),
        "class_information": by_class,
        "overlap": 1 - unexplained,
        "stake": np.maximum(own, TAIL_WEIGHT * together),
    }


def _unexplained(ranks: Ranks, worth: Floats, n_steps: int) -> Floats:
    """1 - R² of each feature's ranks on those of the features that are worth more."""
    best_first, unexplained = np.argsort(-worth, kind="stable"), np.ones(len(worth))
    for step, feature in enumerate(best_first[:-1][:n_steps], start=1):
        ranks.add(int(feature))
        unexplained[best_first[step:]] = ranks.unexplained()[best_first[step:]]
    return unexplained


def _with_all_weaker(told: Floats, worth: Floats) -> Floats:
    """What goes with each feature if all that are worth less go too. A hundred weak features may be all there is."""
    weakest_first = np.argsort(worth, kind="stable")
    return np.maximum.accumulate(np.cumsum(told[weakest_first]))[np.argsort(weakest_first)]
