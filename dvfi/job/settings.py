"""Everything, beside the data and the rule, that decides a run's result."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from dvfi.data.options import DatasetSpec, Protocol
from dvfi.errors import InputError, did_you_mean
from dvfi.training.models import ModelSpec
from dvfi.training.scalers import SCALERS
from dvfi.training.search import Tuning


@dataclass(frozen=True)
class Scalers:
    choices: Annotated[list[str], Field(min_length=1)]

    def __post_init__(self) -> None:
        for name in self.choices:
            if name not in SCALERS:
                raise InputError(f'No scaler "{name}". {did_you_mean(name, SCALERS)}')


@dataclass(frozen=True)
class Samples:
    """How many rows and repeats the importances use. `conf/importance/default.yaml` explains each."""

    shap_rows: PositiveInt
    background_rows: PositiveInt
    shap_permutations: PositiveInt | None
    permutation_rows: PositiveInt
    permutation_repeats: PositiveInt
    reference_rows: PositiveInt


@dataclass(frozen=True)
class Settings:
    dataset: DatasetSpec
    model: ModelSpec
    scaler: Scalers
    importance: Samples
    tuning: Tuning
    protocol: Protocol
    seed: Annotated[int, Field(ge=0, lt=2**32)]
    ddof: Literal[0, 1]
    log_model: bool
