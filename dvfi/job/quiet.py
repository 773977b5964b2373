"""The conditions under which dvfi trains and explains."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import threadpool_limits


@contextmanager
def quietly() -> Iterator[None]:
    """No library warnings, which can quote cells, and one thread inside each library.

    dvfi shares out the cores itself. A sum that a library split between threads would also depend on their number.
    """
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        yield
