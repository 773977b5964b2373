"""Predictions for rows that mix the cells of two rows of a table, which is all that the sampled measures ask for."""

from typing import Any, NamedTuple, Protocol

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn import config_context, get_config

from dvfi.importance.classifier import Classifier
from dvfi.importance.pipeline import steps
from dvfi.importance.rows import Floats, Indices, Rows


class Walks(NamedTuple):
    """Walk w turns row `source[w]` into row `target[w]`, taking `columns[bounds[w]:bounds[w + 1]]` one at a step."""

    source: Indices
    target: Indices
    bounds: Indices
    columns: Indices

    def part(self, start: int, stop: int) -> Walks:
        bounds = self.bounds[start : stop + 1]
        return Walks(
            self.source[start:stop], self.target[start:stop], bounds - bounds[0], self.columns[bounds[0] : bounds[-1]]
        )


class Mixer(Protocol):
    """A model and a table. Probabilities have shape (classes, mixed rows), which NumPy reduces fastest."""

    method: str
    batch: int  # How many mixed rows to ask for at once.
    thread_safe: bool
    unmixed: Floats  # The probabilities of the table's own rows.

    def swap(self, column: int, rows: Indices, donors: Indices) -> Floats:
        """The probabilities of `rows`, which are in rising order, each with its donor's cell in `column`."""


class Walker(Mixer, Protocol):
    def walk(self, walks: Walks) -> Floats:
        """The probabilities after every step of every walk."""


class GeneralMixer:
    """Builds the mixed rows, in the table's own types, and calls the model on large batches of them."""

    method = "batched predictions"

    def __init__(self, classifier: Classifier, rows: Rows) -> None:
        self.classifier = classifier
        self.rows = rows
        self.batch = int(np.clip(2**21 // rows.shape[1], 2**10, 2**15))
        # Only scikit-learn's estimators are known to bear calls from several threads. Boosters use their own.
        self.thread_safe = all(
            type(step).__module__.startswith(("sklearn.", "dvfi.")) for step in steps(classifier.model)
        )
        self.settings = get_config()  # These belong to a thread, and can decide what a transformer returns.
        self.unmixed = self._predict(rows)
        self.cells = _one_array(rows)

    def swap(self, column: int, rows: Indices, donors: Indices) -> Floats:
        mixed = self.rows.take(rows, axis=0)
        if isinstance(self.rows, pd.DataFrame):
            mixed = pd.DataFrame(mixed).reset_index(drop=True)
            mixed.isetitem(column, self.rows.iloc[:, column].take(donors).reset_index(drop=True))
        else:
            mixed[:, column] = self.rows[donors, column]
        return self._predict(mixed)

    def walk(self, walks: Walks) -> Floats:
        step = np.arange(len(walks.columns), dtype=np.int32)
        walk = np.repeat(np.arange(len(walks.source)), np.diff(walks.bounds))
        taken_at = np.zeros((len(walks.source), self.rows.shape[1]), dtype=np.int32)
        taken_at[walk, walks.columns] = step
        taken = taken_at[walk] <= step[:, None]
        source, target = walks.source[walk], walks.target[walk]
        if self.cells is not None:
            mixed = np.where(taken, self.cells[target], self.cells[source])
            if isinstance(self.rows, pd.DataFrame):
                return self._predict(pd.DataFrame(mixed, columns=self.rows.columns, copy=False))
            return self._predict(mixed)
        columns = [
            cells.take(np.where(taken[:, index], target, source)).reset_index(drop=True)
            for index, (_, cells) in enumerate(pd.DataFrame(self.rows).items())
        ]
        return self._predict(pd.concat(columns, axis=1).set_axis(pd.DataFrame(self.rows).columns, axis=1))

    def _predict(self, rows: Rows) -> Floats:
        with config_context(**self.settings):
            return np.ascontiguousarray(self.classifier.probabilities(rows).T)


def _one_array(rows: Rows) -> NDArray[Any] | None:
    """The table as one array, if that changes no column's type."""
    if not isinstance(rows, pd.DataFrame):
        return np.ascontiguousarray(rows)
    dtype, *others = set(rows.dtypes)
    numeric = isinstance(dtype, np.dtype) and dtype.kind in "biuf"
    return np.ascontiguousarray(rows) if numeric and not others else None
