"""With a target: what each feature tells about it, and what is at stake if the feature is dropped."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from dvfi.data.table import Codes, Kind, Rows
from dvfi.valuation.alone import Alone
from dvfi.valuation.bins import Binned, coarse_bin_count
from dvfi.valuation.conditional import Conditional
from dvfi.valuation.pairs import Indices, Pairs
from dvfi.valuation.sample import by_class
from dvfi.valuation.spread import entropy
from dvfi.valuation.stake import stakes

MAX_ROWS = 20_000
LEAK_SHARE = 0.01  # of the target's entropy


def relevance(features: Sequence[Binned], usable: Indices, y: Codes, groups: Codes | None, order: Rows) -> pd.DataFrame:
    """The metrics that need a target. Only the `usable` features are compared with each other."""
    n_bins, class_counts = coarse_bin_count(min(len(y), MAX_ROWS)), np.bincount(y)
    alone = Alone.measure(features, n_bins, y, groups)
    sure = alone.at_least() / len(y)
    identifier = np.array([binned.feature.kind is Kind.IDENTIFIER for binned in features])
    columns = {
        "information": np.maximum(np.maximum(alone.coarse.overall().excess[:, 0] / len(y), sure), 0),
        "p_value": alone.p_values(),
        "leak": identifier & (sure > LEAK_SHARE * entropy(class_counts)),
    }
    frame = pd.DataFrame(columns, index=[binned.feature.name for binned in features])
    if not len(usable):
        return frame
    features, alone, rows = [features[i] for i in usable], alone[usable], by_class(order, y, MAX_ROWS)
    bins = np.stack([binned.in_rows(rows, n_bins) for binned in features])
    pairs = Pairs(bins, y[rows], None if groups is None else groups[rows])
    conditional = Conditional(pairs, alone.coarse, class_counts)
    names = np.array([*frame.index[usable], None])
    compared = {
        "conditional_p_value": conditional.p_value,
        "given": names[conditional.given],
        "pair_information": conditional.synergy,
        "partner": names[conditional.partner],
        **stakes(features, alone, conditional, class_counts, order),
    }
    return frame.join(pd.DataFrame(compared, index=names[:-1]))
