from contextlib import ExitStack

import pytest

from tests import troubles
from tests.commands import BIN, dvfi, eventually, free_port, listening, model_runs, sqlite, started, tables
from tests.runs import SMALL

pytestmark = pytest.mark.slow

RUN = ["run", "../visits.csv", "--target", "outcome", *SMALL, "scaler=standard"]
SWEEP = [*RUN, "model=xgb,mlp", "seed=range(4)"]


@pytest.fixture
def cluster(tmp_path_factory):
    """A scheduler's address, and a function that adds a worker in a folder of its own."""
    port, quiet = free_port(), ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    address = f"tcp://127.0.0.1:{port}"
    with ExitStack() as stack:

        def start(*words):
            return stack.enter_context(started(tmp_path_factory.mktemp("dask"), BIN / "dask", *words, *quiet))

        start("scheduler", "--port", port)
        eventually(lambda: listening(port))
        yield address, lambda *words: start("worker", address, "--nthreads", 1, *words)


def test_a_cluster_gives_the_local_tables_even_if_a_worker_is_killed(folder, cluster):
    address, add_worker = cluster
    workers = [add_worker("--no-nanny") for _ in range(2)]
    local, whole, broken = (folder / name for name in ("local", "whole", "broken"))
    for place in (local, whole, broken):
        place.mkdir()
    dvfi(local, *SWEEP)
    dvfi(whole, *SWEEP, f"scheduler={address}")
    with started(broken, BIN / "dvfi", *SWEEP, f"scheduler={address}", log=folder / "log") as process:
        eventually(lambda: "[2/8]" in (folder / "log").read_text())
        workers[0].kill()
        assert process.wait() == 0, (folder / "log").read_text()

    expected = tables(model_runs(sqlite(local)))
    assert len(expected) == 8
    assert tables(model_runs(sqlite(whole))) == expected
    assert tables(model_runs(sqlite(broken))) == expected


def test_a_job_that_kills_its_workers_fails_alone(folder, cluster):
    address, add_worker = cluster
    add_worker()
    (place := folder / "driver").mkdir()
    models = ["--config-dir", troubles.config_dir(folder), "model=killed,nb"]
    dvfi(place, *RUN, *models, f"scheduler={address}", expect=1)
    (failed,), (finished,) = model_runs(sqlite(place), "FAILED"), model_runs(sqlite(place))
    assert (failed.data.tags["dvfi.error.stage"], failed.data.tags["dvfi.error.kind"]) == ("tuning", "Worker died")
    assert finished.data.tags["dvfi.model"] == "nb"


def test_a_scheduler_that_is_not_there_gets_one_line(folder):
    done = dvfi(folder, "run", "model=nb", f"scheduler=tcp://127.0.0.1:{free_port()}", expect=2)
    assert done.stderr.splitlines()[-1].startswith("dvfi: No Dask scheduler answers")
