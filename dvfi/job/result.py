"""A run as plain values, which can cross processes or wait on disk until one function stores it."""

import time
import traceback
import uuid
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from dvfi.errors import InputError

FORMAT = 1


@dataclass(frozen=True)
class Failure:
    """Why a job stopped. Other libraries' messages can quote cells, so only the error's kind and place are kept."""

    stage: str
    kind: str
    detail: str = ""

    @classmethod
    def of(cls, error: BaseException, stage: str) -> Self:
        # scikit-learn checks a model's settings before it sees any row.
        if isinstance(error, InputError) or type(error).__name__ == "InvalidParameterError":
            return cls(stage, type(error).__name__, str(error))
        place = traceback.extract_tb(error.__traceback__)[-1]
        return cls(stage, type(error).__name__, f"in {place.name}, {Path(place.filename).name}:{place.lineno}")

    def __str__(self) -> str:
        return f"{self.kind} during {self.stage}" + (f" ({self.detail})" if self.detail else "")


@dataclass(frozen=True)
class Input:
    """The dataset, as MLflow lists it beside a run: names and counts only."""

    name: str
    digest: str
    source: str
    kinds: dict[str, str]
    rows: int


@dataclass(frozen=True)
class Result:
    name: str
    description: str = ""
    tags: dict[str, str] = field(default_factory=dict)
    params: dict[str, str] = field(default_factory=dict)
    metrics: dict[str, float] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)
    input: Input | None = None
    failure: Failure | None = None
    started: float = field(default_factory=time.time)
    token: str = field(default_factory=lambda: uuid.uuid4().hex)  # storing it again then finds the same run
