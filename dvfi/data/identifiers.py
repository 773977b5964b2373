"""Tell identifiers from measurements and categories, by a column's values and its name."""

import re

import numpy as np

from dvfi.data.cells import Floats

_NUMBERED_THINGS = (
    "account|admission|application|booking|card|case|claim|client|contract|customer|employee|encounter|episode|file"
    "|hospital|id|invoice|job|member|order|patient|phone|policy|record|reference|registration|row|security|serial"
    "|student|subject|ticket|transaction"
)
_KEY_NAME = re.compile(
    r"^id |\b(?:id|uuid|guid|identifier|key|mrn|ssn|phone)$|\w (?:no|nr|nbr)$"
    rf"|\b(?:{_NUMBERED_THINGS}) ?(?:number|num|no|code|ref)$"
    # "caseid", but not "paid", "acid", "lipid", "fluid", "valid", "humid", "grid", "thyroid" and their like
    r"|(?<![abglmopuv])(?<!ac|br|gr|ot)id$"
)
# These may head a count or a measurement, so they speak only for text.
_CODE_NAME = re.compile(r"(?:number|num|\bno|\bref)$")


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def _too_many_for_a_category(distinct: int, filled: int) -> bool:
    """What a name needs beside it: "ward_id" with 12 values is no identifier."""
    return distinct >= 100 or distinct >= max(20, filled / 20) or distinct == filled >= 3


def text_identifies(name: str, distinct: int, filled: int, n_rows: int) -> bool:
    """Whether text with so many distinct values, in so many filled cells, names its rows."""
    if distinct >= max(20, 0.9 * filled) or distinct >= max(100, n_rows / 2):
        return True
    words = _words(name)
    return bool(_KEY_NAME.search(words) or _CODE_NAME.search(words)) and _too_many_for_a_category(distinct, filled)


def numbers_identify(name: str, levels: Floats, filled: int) -> bool:
    """Whether these sorted, distinct numbers were handed out, not measured."""
    whole = levels == np.floor(levels)
    if whole.mean() < 0.95 or not np.isfinite(levels).all():
        return False
    if _KEY_NAME.search(_words(name)) and _too_many_for_a_category(len(levels), filled):
        return True
    if not whole.all() or levels[0] < 0 or 1800 <= levels[0] <= levels[-1] <= 2100:
        return False
    # Two measurements are equal about half as often as they are one apart. Serial numbers are often one apart and
    # never equal, copied rows aside. By chance, 30 neighbours come with no tie (2/3)^30 of the time: 5 in a million.
    neighbours, ties = int((np.diff(levels) == 1).sum()), filled - len(levels)
    return neighbours >= 30 + 10 * ties or (neighbours + 1 == len(levels) >= 20 and ties <= len(levels) / 10)
