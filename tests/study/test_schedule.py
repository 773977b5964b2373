from concurrent.futures import Future

import pytest

from dvfi.job.run import Job
from dvfi.study.compose import compose_sweep
from dvfi.study.executor import STARTING
from dvfi.study.schedule import Batch, results


class Losing:
    """An executor that loses every task, at one stage."""

    workers = cores = 1

    def __init__(self, stage):
        self.stage, self.submitted = lambda task: stage, 0

    def share(self, value):
        return value

    def submit(self, task, function, *arguments):
        self.submitted += 1
        future = Future()
        future.set_exception(OSError())
        return future

    def kind_of(self, error):
        return "Worker died"


@pytest.mark.parametrize(("stage", "attempts"), [(STARTING, 3), ("valuation", 1)])
def test_only_a_task_that_was_lost_before_it_began_is_tried_again(stage, attempts):
    (settings,) = compose_sweep(["model=nb"]).runs
    executor = Losing(stage)
    (result,) = results([Batch(object(), [Job(settings, {}, "fingerprint")])], 1, executor, lambda stages: None)
    assert (result.failure.stage, executor.submitted) == (stage, attempts)
