"""The options that both sampled measures take, checked."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from numbers import Integral
from typing import Any
from warnings import catch_warnings

import numpy as np
from sklearn.utils import check_random_state
from threadpoolctl import ThreadpoolController

from dvfi.errors import InputError
from dvfi.threads import thread_count


def positive(value: Any, name: str) -> int:
    """A count of repeats."""
    if not isinstance(value, Integral) or value < 1:
        raise InputError(f"{name} must be a whole number, 1 or more.")
    return int(value)


def generator(random_state: Any) -> np.random.RandomState:
    """Random numbers from a seed or a generator. None leaves NumPy's global state alone."""
    if random_state is None:
        return np.random.RandomState()
    if isinstance(random_state, np.random.Generator):
        return np.random.RandomState(random_state.bit_generator)
    try:
        return check_random_state(random_state)
    except ValueError:
        raise InputError("random_state must be None, a NumPy generator or a whole number below 2**32.") from None


@contextmanager
def own_threads(n_jobs: int | None) -> Iterator[int]:
    """The number of threads to use. BLAS is held to one inside each, so that its rounding cannot depend on them."""
    if n_jobs is not None and not isinstance(n_jobs, Integral):
        raise InputError("n_jobs must be a whole number, or None for every core.")
    # Warning filters belong to the process: this restores them after the threads have changed them in any order.
    with _libraries().limit(limits=1, user_api="blas"), catch_warnings(action="ignore"):
        yield thread_count(n_jobs)


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()  # Finding them takes longer than explaining a small table.
