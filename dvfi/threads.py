"""Work shared between threads. The kernels, NumPy, XGBoost and scikit-learn's trees all release the GIL."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

lazy from joblib import cpu_count


def thread_count(n_jobs: int | None) -> int:
    """How many threads `n_jobs` asks for: None and -1 mean every core that this process may use, -2 all but one."""
    if n_jobs is not None and n_jobs > 0:
        return n_jobs
    return max(1, cpu_count() + 1 + (n_jobs or -1))


def thread_map[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], n_jobs: int | None
) -> list[Result]:
    """`function` of each item, in the items' order."""
    if (threads := thread_count(n_jobs)) == 1:
        return [function(item) for item in items]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(function, items))
