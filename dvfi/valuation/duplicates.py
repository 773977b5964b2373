"""Features that repeat another one in every row, perhaps in other units or under other labels."""

from collections import defaultdict
from collections.abc import Sequence
from hashlib import sha1

import numpy as np

from dvfi.data.features import Feature
from dvfi.data.table import Kind, narrow
from dvfi.valuation.spread import Counts

FEW_LEVELS = 32


def find_duplicates(features: Sequence[Feature], counts: Sequence[Counts]) -> dict[str, str]:
    """Each duplicate's name, with the name of the first feature that it repeats."""
    alike = defaultdict(list)  # only features with the same counts need their rows compared
    for feature, count in zip(features, counts, strict=True):
        alike[np.sort(count[count > 0]).tobytes()].append((feature, count))
    duplicates, first = {}, dict[bytes, str]()
    for candidates in alike.values():
        for feature, count in candidates if len(candidates) > 1 else ():
            original = first.setdefault(_fingerprint(feature, count), feature.name)
            if original != feature.name:
                duplicates[feature.name] = original
    return duplicates


def _fingerprint(feature: Feature, counts: Counts) -> bytes:
    """A digest of the rows that is the same under any relabelling, or for a measurement any rising or falling one.

    Any two precise measurements are relabellings of each other, so for those the order has to count.
    """
    used = counts > 0
    if feature.kind is Kind.CATEGORY or used.sum() <= FEW_LEVELS:
        last_row = np.full(len(counts), -1)
        last_row[feature.codes] = np.arange(len(feature.codes))
        labels = np.argsort(np.argsort(-last_row))
    else:
        present = used & ~np.isnan(feature.levels)
        rising = np.cumsum(present) * present
        falling = (present.sum() + 1 - rising) * present
        deciding = feature.codes[np.argmax((rising != falling)[feature.codes])]
        labels = rising if rising[deciding] < falling[deciding] else falling
    return sha1(narrow(labels, int(used.sum()))[feature.codes].tobytes(), usedforsecurity=False).digest()
