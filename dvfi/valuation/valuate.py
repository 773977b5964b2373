"""The valuation: every metric of every feature, with no model trained."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from dvfi.data.encode import Encoder
from dvfi.data.features import Feature
from dvfi.data.labelled import Labelled, label
from dvfi.data.options import TableOptions
from dvfi.data.read import from_frame
from dvfi.data.table import Codes, Kind, narrow
from dvfi.valuation.bins import Binned
from dvfi.valuation.duplicates import find_duplicates
from dvfi.valuation.metrics import METRICS
from dvfi.valuation.redundancy import redundancy
from dvfi.valuation.relevance import relevance
from dvfi.valuation.sample import content_order
from dvfi.valuation.spread import spread

_OTHER_FEATURES = ["duplicate_of", "redundant_with", "given", "partner"]
_COLUMNS = ["column", "kind", *METRICS, "distinct", "overlap", "leak", *_OTHER_FEATURES]
# What a feature that was compared with no other adds to them: an identifier, a constant or a duplicate.
_ADDS_NOTHING = {
    "conditional_information": 0,
    "conditional_p_value": 1,
    "class_information": 0,
    "pair_information": 0,
    "overlap": 0,
    "stake": 0,
}


def valuate(
    X: Any, y: Any = None, *, kinds: Mapping[Any, str] | None = None, dayfirst: bool | None = None
) -> pd.DataFrame:
    """Value the columns of a raw DataFrame or 2-D array without training a model.

    Returns a DataFrame indexed by feature (a column, or a part of a date), with `variability`, `cov` and the other
    metrics. Those that need the class labels `y` are NaN without them. `kinds` overrides the kind found for a column,
    and `dayfirst` says how to read a date such as 03/04/2020.
    """
    return value_table(label_frame(X, y, kinds, dayfirst))


def label_frame(X: Any, y: Any, kinds: Mapping[Any, str] | None, dayfirst: bool | None) -> Labelled:
    """The Python API's arguments as a typed table."""
    options = TableOptions(kinds={str(name): kind for name, kind in (kinds or {}).items()}, dayfirst=dayfirst)
    return label(from_frame(X), options, y=y)


def value_table(labelled: Labelled) -> pd.DataFrame:
    """The valuation of every row of a table."""
    table = labelled.table
    return value_features(
        Encoder.learn(table).features(table),
        None if labelled.target is None else labelled.target.codes,
        None if labelled.group is None else table[labelled.group].codes,
    )


def value_features(
    features: Sequence[Feature], y: Codes | None = None, groups: Codes | None = None, *, ddof: int = 1
) -> pd.DataFrame:
    """The valuation, indexed by feature in the order given. `y` and `groups` hold an integer code for each row."""
    index = pd.Index([feature.name for feature in features], name="feature")
    if not features:
        return pd.DataFrame(index=index, columns=_COLUMNS)
    # Every tie is broken by position, so positions must come from the names and not from the table.
    features = sorted(features, key=lambda feature: (feature.kind is Kind.DATE, feature.column, feature.name))
    records, binned = [], []
    for feature in features:
        counts = feature.counts()
        records.append({"column": feature.column, "kind": feature.kind.value, **spread(feature, counts, ddof)})
        binned.append(Binned.of(feature, counts))
    frame = pd.DataFrame(records, index=[feature.name for feature in features])
    varied = np.flatnonzero((frame["distinct"] > 1) & (frame["kind"] != Kind.IDENTIFIER))
    duplicates = find_duplicates([binned[i] for i in varied])
    usable = varied[~frame.index[varied].isin(duplicates)]
    frame["duplicate_of"] = frame.index.map(duplicates)

    if y is not None:
        present = np.bincount(y) > 0  # a class may be in none of these rows
        y = narrow(np.cumsum(present) - 1, len(present))[y]
    order = content_order(
        [features[i].codes for i in usable] + [c for c in (y, groups) if c is not None] or [features[0].codes]
    )
    if len(usable):
        frame = frame.join(redundancy([binned[i] for i in usable], order))
    if y is not None:
        frame = frame.join(relevance(binned, usable, y, groups, order))

    frame = frame.reindex(index=index, columns=_COLUMNS)
    frame = frame.fillna({"redundancy": frame["duplicate_of"].notna().astype(float), "novelty": 0})
    frame["leak"] = frame["leak"].eq(True)
    frame = frame if y is None else frame.fillna(_ADDS_NOTHING)
    return frame.astype(dict.fromkeys(METRICS, float) | dict.fromkeys(_OTHER_FEATURES, "str"))
