"""The same tasks on a Dask cluster. Its workers need dvfi installed, and nothing else: no store and no shared disk."""

import logging
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from importlib.metadata import version
from typing import Any

lazy import distributed

from dvfi.errors import InputError
from dvfi.study.executor import STARTING, Executor, attempt

CONNECT_SECONDS = 10


class DaskExecutor:
    cores = 1  # a worker's threads are the cluster's to share out

    def __init__(self, client: Any) -> None:
        self.client = client
        self.pool = client.get_executor(pure=False)

    @property
    def workers(self) -> int:
        return max(1, sum(self.client.nthreads().values()))

    def share(self, value: Any) -> Any:
        # Scattered data dies with its worker. As a task's value, the scheduler can send it again.
        return self.client.submit(partial(_same, value), key=f"dataset-{uuid.uuid4().hex}")

    def submit(self, task: str, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        return self.pool.submit(attempt, function, partial(_announce, task), *arguments)

    def stage(self, task: str) -> str:
        return str(self.client.get_metadata(["dvfi", task], STARTING))

    def kind_of(self, error: BaseException) -> str:
        return "Worker died" if type(error).__name__ == "KilledWorker" else type(error).__name__


@contextmanager
def dask_executor(address: str) -> Iterator[Executor]:
    try:
        connect = distributed.Client
    except ImportError:
        raise InputError('A scheduler needs Dask. Install dvfi with its extra: pip install ".[dask]"') from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = connect(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except OSError, ValueError:
        raise InputError("No Dask scheduler answers at that address. Start one, or check `scheduler=`.") from None
    with client:
        _check_workers(client)
        yield DaskExecutor(client)


def _check_workers(client: Any) -> None:
    try:
        client.wait_for_workers(1, timeout=6 * CONNECT_SECONDS)
    except TimeoutError:
        raise InputError("The Dask scheduler has no workers. Start some with `dask worker`.") from None
    # Results are stored under this version's name, and resumed by it.
    if any(found != version("dvfi") for found in client.run(version, "dvfi", on_error="return").values()):
        raise InputError(f"A Dask worker lacks dvfi {version('dvfi')}. Install this version on every worker.")


def _same(value: Any) -> Any:
    return value


def _announce(task: str, stage: str) -> None:
    distributed.get_client().set_metadata(["dvfi", task], stage)
