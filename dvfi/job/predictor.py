"""A run's winning pipeline together with its reading and encoding, so that it predicts from raw rows."""

import pickle
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dvfi.data.durations import Duration, with_durations
from dvfi.data.encode import Encoder
from dvfi.data.kinds import conform
from dvfi.data.prepare import Dataset
from dvfi.data.read import from_frame
from dvfi.data.split import Split
from dvfi.data.values import Reading

MODEL_FILE = "predictor.pkl"


@dataclass(frozen=True, eq=False)
class Predictor:
    readings: Mapping[str, Reading]
    durations: tuple[Duration, ...]
    encoder: Encoder
    pipeline: Any
    classes_: NDArray[Any]

    @classmethod
    def of(cls, dataset: Dataset, split: Split, pipeline: Any) -> Self:
        """It knows only the columns that the model uses: no identifier's values go with it."""
        used = {name: features for name, features in split.encoder.names.items() if name not in split.hidden}
        categories = {name: values for name, values in split.encoder.categories.items() if name in used}
        needed = {*used, *(date for duration in dataset.durations for date in (duration.start, duration.end))}
        readings = {name: reading for name, reading in dataset.readings.items() if name in needed}
        encoder = replace(split.encoder, names=used, categories=categories)
        return cls(readings, dataset.durations, encoder, pipeline, np.array(split.classes, dtype=object))

    def predict_proba(self, rows: pd.DataFrame) -> NDArray[np.float64]:
        table = with_durations(conform(from_frame(rows), self.readings), self.durations)
        return self.pipeline.predict_proba(self.encoder.matrix(table).to_numpy())

    def predict(self, rows: pd.DataFrame) -> NDArray[Any]:
        return self.classes_[self.predict_proba(rows).argmax(axis=1)]

    def get_raw_model(self) -> Self:
        """MLflow's way to the object behind a loaded model, and so to `predict_proba`."""
        return self

    def dumps(self) -> bytes:
        return pickle.dumps(self)


def _load_pyfunc(path: str) -> Predictor:
    """What `mlflow.pyfunc.load_model` calls. Like any MLflow model, this runs code: load only what you trust."""
    return pickle.loads(Path(path).read_bytes())
