"""Where tasks run: the interface, and local processes."""

import gc
import multiprocessing
import os
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import pebble

from dvfi.job.examine import Announce
from dvfi.job.quiet import quietly
from dvfi.job.result import Failure
from dvfi.threads import thread_count

STARTING = "start-up"


class Executor(Protocol):
    @property
    def workers(self) -> int:
        """How many tasks can run at once."""

    @property
    def cores(self) -> int:
        """How many threads one task may use, if it runs alone."""

    def share(self, value: Any) -> Any:
        """A stand-in for a large argument that many tasks take."""

    def submit(self, task: str, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        """Start `attempt` of the function, under a name that is unique and fit for a file."""

    def stage(self, task: str) -> str:
        """The last stage that the task announced, which outlives a worker that dies."""

    def kind_of(self, error: BaseException) -> str:
        """What to call an error that a future raised: its worker was lost."""


def attempt(function: Callable[..., Any], announce: Announce, *arguments: Any) -> Any:
    """In a worker: the function's value, or else a `Failure`, so that no library's message ever leaves."""
    stage = STARTING

    def enter(name: str) -> None:
        nonlocal stage
        stage = name
        announce(name)

    try:
        with quietly():
            return function(*arguments, enter)
    except Exception as error:
        return Failure.of(error, stage)


class LocalExecutor:
    """A pool of processes that outlives a dead worker, and stops a task that runs past its time."""

    def __init__(self, workers: int, cores: int, timeout: float, stages: Path) -> None:
        self.workers, self.cores, self.timeout, self.stages = workers, cores, timeout, stages
        self.pool = self._new_pool()

    def share(self, value: Any) -> Any:
        return value

    def submit(self, task: str, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        if not self.pool.active:  # pebble gives up on a pool whose worker dies between tasks
            self.stop()
            self.pool = self._new_pool()
        announce = partial(Path.write_text, self.stages / task)
        return self.pool.schedule(attempt, (function, announce, *arguments), timeout=self.timeout)

    def stage(self, task: str) -> str:
        path = self.stages / task
        return (path.exists() and path.read_text()) or STARTING

    def kind_of(self, error: BaseException) -> str:
        if isinstance(error, TimeoutError):
            return f"Timeout after {self.timeout:g} s"
        if isinstance(error, pebble.ProcessExpired):
            killed = ", as when memory runs out" if error.exitcode == -9 else ""
            return f"Worker died (exit code {error.exitcode}{killed})"
        return "Worker died" if isinstance(error, BrokenProcessPool) else type(error).__name__

    def stop(self) -> None:
        self.pool.stop()
        self.pool.join()

    def _new_pool(self) -> pebble.ProcessPool:
        context: Any = multiprocessing.get_context("spawn")  # forking a process that has threads is not safe
        pool = pebble.ProcessPool(self.workers, initializer=_start_worker, context=context)
        pool.schedule(int)  # the workers start, and import their libraries while the driver opens the store
        return pool


@contextmanager
def local_executor(n_jobs: int, timeout: float, n_runs: int) -> Iterator[Executor]:
    cores = thread_count(n_jobs)
    with tempfile.TemporaryDirectory(prefix="dvfi-") as stages:
        executor = LocalExecutor(max(1, min(cores, n_runs)), cores, timeout, Path(stages))
        try:
            yield executor
        finally:
            executor.stop()


def _start_worker() -> None:
    for stream in (1, 2):  # what a library prints can quote cells, and would spoil the command's JSON
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    gc.freeze()  # the libraries loaded so far need never be searched for garbage


def _die_with_parent() -> None:
    """After a `kill -9` of the command, nobody is left to stop its workers."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
