import sqlite3
from contextlib import ExitStack, closing, contextmanager

import pytest

from dvfi.job.result import Failure, Result
from dvfi.tracking.parent import parent_run
from dvfi.tracking.read import finished_runs
from dvfi.tracking.store import StoreError
from dvfi.tracking.write import store_run
from tests.commands import all_runs, artifact, model_runs


def result(key="k", **fields):
    return Result(
        "a run", tags={"dvfi.model": "nb", "dvfi.key": key}, metrics={"f1": 0.5}, files={"a/b.csv": b"1"}, **fields
    )


@contextmanager
def refusing(table):
    """The real database in the working folder refuses new rows in one table."""
    with closing(sqlite3.connect("mlflow.db")) as database:
        database.execute(f"CREATE TRIGGER refuse BEFORE INSERT ON {table} BEGIN SELECT RAISE(FAIL, 'no'); END")
        yield
        database.execute("DROP TRIGGER refuse")


def test_a_result_stored_twice_is_one_run(store):
    with parent_run(store, "study", "s", {}) as parent:
        once = result()
        assert len({store_run(store, parent.experiment_id, parent.run, once) for _ in range(2)}) == 1
    (run,) = model_runs(store.uri)
    assert len(store.client.get_metric_history(run.info.run_id, "f1")) == 1
    assert artifact(run, "a/b.csv").read_bytes() == b"1"


def test_a_half_written_run_does_not_count_and_is_completed_later(store):
    with parent_run(store, "study", "s", {}) as parent:
        with refusing("metrics"):
            parent.add(result())
            assert [run.info.status for run in all_runs(store.uri)] == ["RUNNING"] * 2
            assert finished_runs(store, parent.experiment_id) == {}
        parent.flush(patience=0)
    assert list(finished_runs(store, parent.experiment_id)) == ["k"]
    assert len(all_runs(store.uri)) == 2


def test_results_that_the_store_refused_are_stored_by_the_next_command(store):
    with ExitStack() as outage, parent_run(store, "study", "s", {}) as parent:
        outage.enter_context(refusing("runs"))
        parent.add(result("one"))
        parent.add(result("two"))
        with pytest.raises(StoreError, match="2 finished runs wait"):
            parent.flush(patience=0)

    with parent_run(store, "study", "s", {}) as parent:
        assert parent.recovered == 2
    assert set(finished_runs(store, parent.experiment_id)) == {"one", "two"}
    assert "RUNNING" not in {run.info.status for run in all_runs(store.uri)}


def test_a_living_commands_run_is_left_alone(store):
    with parent_run(store, "study", "first", {}) as first:
        with parent_run(store, "study", "second", {}):
            pass
        assert store.client.get_run(first.run_id).info.status == "RUNNING"


def test_a_failed_run_is_not_resumed(store):
    with parent_run(store, "study", "s", {}) as parent:
        parent.add(result(failure=Failure("tuning", "ValueError")))
    assert len(model_runs(store.uri, "FAILED")) == 1
    assert finished_runs(store, parent.experiment_id) == {}
