"""Feed an executor: each split's survey first, then the runs that share it, and only a few tasks at a time."""

import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from dataclasses import dataclass, field, replace
from typing import Any

from dvfi.data.prepare import Dataset
from dvfi.job.result import Failure, Result
from dvfi.job.run import Job, run, survey_split
from dvfi.job.survey import Survey
from dvfi.study.executor import STARTING, Executor

POLL_SECONDS = 0.5
RETRIES = 2


@dataclass(frozen=True)
class Batch:
    """Jobs on one split of one dataset."""

    dataset: Dataset
    jobs: Sequence[Job]


@dataclass(frozen=True)
class _Task:
    """The survey for some jobs or, once there is one, a single job."""

    dataset: Any
    jobs: Sequence[Job]
    survey: Survey | None = None
    retries: int = RETRIES
    id: str = field(default_factory=lambda: uuid.uuid4().hex)


def results(
    batches: Iterable[Batch], n_runs: int, executor: Executor, watch: Callable[[dict[str, str]], None]
) -> Iterator[Result]:
    """Each job's result as it finishes. `watch` is told the stage of every task under way."""
    surveys = _surveys(batches, executor)
    ready: deque[_Task] = deque()
    running: dict[Future[Any], _Task] = {}
    finished: list[Result] = []
    while True:
        # One task more than there are workers, so that none waits while a result is being stored.
        room = executor.workers + 1
        while len(running) < room and (task := ready.popleft() if ready else next(surveys, None)):
            running[_submit(task, n_runs, executor)] = task
        yield from finished
        finished.clear()
        if not running:
            return
        done, _ = wait(running, POLL_SECONDS, FIRST_COMPLETED)
        for future in done:
            task = running.pop(future)
            outcome = _outcome(future, task, executor)
            if isinstance(outcome, Survey):
                ready.extend(_Task(task.dataset, [job], outcome) for job in task.jobs)
            elif isinstance(outcome, Failure) and outcome.stage == STARTING and task.retries:
                # It only waited on a worker that another task brought down. Dask blames both.
                ready.append(replace(task, retries=task.retries - 1))
            elif isinstance(outcome, Failure):
                finished += [job.failed(outcome) for job in task.jobs]
            else:
                finished.append(outcome)
        watch(
            {
                task.jobs[0].name if task.survey else task.jobs[0].dataset: executor.stage(task.id)
                for task in running.values()
            }
        )


def _surveys(batches: Iterable[Batch], executor: Executor) -> Iterator[_Task]:
    dataset = shared = None
    for batch in batches:
        if batch.dataset is not dataset:
            dataset, shared = batch.dataset, executor.share(batch.dataset)
        yield _Task(shared, batch.jobs)


def _submit(task: _Task, n_runs: int, executor: Executor) -> Future[Any]:
    """A task gets more than one thread only where the sweep has too few tasks to fill the cores."""
    if task.survey is None:
        threads = executor.cores if len(task.jobs) == n_runs else max(1, executor.cores // n_runs)
        return executor.submit(task.id, survey_split, task.dataset, task.jobs[0], threads)
    return executor.submit(task.id, run, task.dataset, task.jobs[0], task.survey, max(1, executor.cores // n_runs))


def _outcome(future: Future[Any], task: _Task, executor: Executor) -> Any:
    try:
        return future.result()
    except (Exception, CancelledError) as error:
        return Failure(executor.stage(task.id), executor.kind_of(error))
