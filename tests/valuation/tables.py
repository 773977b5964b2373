"""Synthetic tables in which it is known what matters."""

import numpy as np
import pandas as pd

from dvfi.data.labelled import label
from dvfi.data.options import TableOptions
from dvfi.data.read import from_frame


def noise(rows, columns, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, columns))).add_prefix("noise_")


def flipped(truth, share, seed=1):
    """True and false, with a share of them turned over."""
    return np.asarray(truth) ^ (np.random.default_rng(seed).random(len(truth)) < share)


def visits(rows=600, seed=0):
    """Every kind of column, with blanks, a duplicate and a near copy. The target is `outcome`."""
    rng = np.random.default_rng(seed)
    weight, ward = rng.normal(75, 12, rows).round(2), rng.choice(["east", "north", "south"], rows)
    risk = (weight - 75) / 12 + (ward == "north") + rng.normal(0, 0.5, rows)
    return pd.DataFrame(
        {
            "visit_id": rng.permutation(rows) + 1000,
            "patient": [f"P{number}" for number in rng.integers(rows // 3, size=rows)],
            "weight": weight,
            "weight_in_grams": (weight * 1000).round(),
            "weight_again": (weight + rng.normal(0, 1, rows)).round(2),
            "ward": ward,
            "pulse": np.where(rng.random(rows) < 0.2, np.nan, rng.integers(50, 120, rows)),
            "smoker": np.where(rng.random(rows) < 0.3, "Y", None),
            "seen": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(700, size=rows), unit="D"),
            "site": "Leeds",
            "outcome": np.array(["home", "ward", "icu"])[np.digitize(risk, [0, 1.5])],
        }
    )


def labelled(frame, **options):
    return label(from_frame(frame), TableOptions(**options))
