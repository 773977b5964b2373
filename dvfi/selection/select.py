"""A verdict on each of the user's columns."""

import pandas as pd

from dvfi.data.labelled import Labelled
from dvfi.data.table import Kind
from dvfi.selection.reasons import IN_DOUBT
from dvfi.selection.rule import Rule
from dvfi.valuation.metrics import METRICS
from dvfi.valuation.valuate import value_table


def dropped_features(keep: pd.Series, columns: pd.Series) -> frozenset[str]:
    """The features that go when a rule's verdicts are carried out: a column stays whole if any of its features does."""
    return frozenset(keep.index[~keep.groupby(columns).transform("any")])


def select_columns(labelled: Labelled, rule: Rule) -> pd.DataFrame:
    """A row a column, in the table's order: `name`, `kind`, `keep`, `reason`, `leak` and the valuation metrics.

    A date is kept if any of its parts is, and is shown with the metrics of its most valuable part.
    """
    valuation = value_table(labelled)
    features = valuation.join(rule.decide(valuation, labelled.keep))
    ranked = features.sort_values(["keep", "stake", "novelty", "distinct", "feature"], ascending=[False] * 4 + [True])
    columns = ranked.drop_duplicates("column").set_index("column").loc[labelled.table.names]
    useful = ranked[ranked["keep"] & (ranked["kind"] == Kind.DATE) & ~ranked["column"].isin(labelled.keep)]
    for name, parts in useful[useful["distinct"] > 1].groupby("column"):
        named = ", ".join(part.removeprefix(str(name)).strip("_.: ()").replace("_", " ") for part in parts.index)
        reason = columns.loc[name, "reason"]
        columns.loc[name, "reason"] = f"{reason}; {'parts in doubt' if reason == IN_DOUBT else 'useful parts'}: {named}"
    return columns.rename_axis("name").reset_index()[["name", "kind", "keep", "reason", *METRICS, "leak"]]
