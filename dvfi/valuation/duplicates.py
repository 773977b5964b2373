"""Features that repeat another one in every row, perhaps in other units or under other labels."""

from collections import defaultdict
from collections.abc import Sequence
from hashlib import sha1

import numpy as np

from dvfi.data.table import narrow
from dvfi.valuation.bins import Binned

FEW_LEVELS = 32
_GLANCED_ROWS = 64


def find_duplicates(features: Sequence[Binned]) -> dict[str, str]:
    """Each duplicate's name, with the name of the first feature that it repeats."""
    alike = defaultdict(list)
    for binned in features:
        alike[binned.distinct, _glance(binned)].append(binned)
    duplicates, first = {}, dict[bytes, str]()
    for candidates in alike.values():
        for binned in candidates if len(candidates) > 1 else ():
            name = binned.feature.name
            if (original := first.setdefault(_fingerprint(binned), name)) != name:
                duplicates[name] = original
    return duplicates


def _is_measurement(binned: Binned) -> bool:
    """Any two precise measurements are relabellings of each other, so for those the order of values has to count."""
    return binned.ordered and binned.distinct > min(FEW_LEVELS, len(binned.feature.codes) / 2)


def _glance(binned: Binned) -> bytes:
    """The pattern of the first rows, which duplicates must share. It spares most features a pass over all rows."""
    codes = binned.feature.codes[:_GLANCED_ROWS]
    if not _is_measurement(binned):
        return (codes[1:] == codes[:-1]).tobytes()
    values = binned.feature.levels[codes]
    rises = (values[1:] > values[:-1]).astype(np.int8) - (values[1:] < values[:-1])
    return (rises[1:] * rises[:-1]).tobytes()


def _fingerprint(binned: Binned) -> bytes:
    """A digest of the rows that is the same under any relabelling, or for a measurement any rising or falling one."""
    feature = binned.feature
    if _is_measurement(binned):
        present = (feature.counts() > 0) & ~np.isnan(feature.levels)
        rising = np.cumsum(present) * present
        falling = (present.sum() + 1 - rising) * present
        deciding = feature.codes[np.argmax((rising != falling)[feature.codes])]
        labels = rising if rising[deciding] < falling[deciding] else falling
    else:
        last_row = np.full(len(feature.levels), -1)
        last_row[feature.codes] = np.arange(len(feature.codes))
        labels = np.argsort(np.argsort(-last_row))
    return sha1(narrow(labels, binned.distinct)[feature.codes].tobytes(), usedforsecurity=False).digest()
