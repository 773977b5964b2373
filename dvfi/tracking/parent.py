"""The run that stands for one invocation: a study over its runs, or a threshold analysis."""

import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from mlflow.entities import Run
from mlflow.tracking.context.registry import resolve_tags

from dvfi.errors import InputError
from dvfi.job.result import Result
from dvfi.tracking.outbox import Outbox
from dvfi.tracking.store import Store, StoreError, explained
from dvfi.tracking.write import log_files, log_result, store_run

ROLE_TAG = "dvfi.role"
OUTBOX_TAG = "dvfi.outbox"
OUTBOXES = Path(".dvfi", "outbox")


@dataclass
class Parent:
    store: Store
    experiment_id: str
    run: Run
    outbox: Outbox
    stored: dict[str, tuple[str, str]] = field(default_factory=dict)  # by key: the run's id and status
    recovered: int = 0
    status: str = "FINISHED"

    @property
    def run_id(self) -> str:
        return str(self.run.info.run_id)

    def add(self, result: Result) -> None:
        """Make it a child run now if the store is there, and else as soon as it is back."""
        self.outbox.put(result)
        with suppress(StoreError):
            self._send(self.outbox)

    def flush(self, patience: float) -> None:
        """Wait until the store answers, and has every result."""
        deadline = time.monotonic() + patience
        while True:
            try:
                with explained(self.store.uri, "write to"):
                    self.store.client.get_run(self.run_id)
                return self._send(self.outbox)
            except StoreError as error:
                if time.monotonic() > deadline:
                    raise StoreError(
                        f"{error} {len(self.outbox)} finished runs wait in {OUTBOXES}: the same command, "
                        "run again in this folder, stores them."
                    ) from None
                time.sleep(1)

    def describe(self, result: Result) -> None:
        with explained(self.store.uri, "write to"):
            log_result(self.store.client, self.run, result)

    def recover(self) -> None:
        """Store what commands that were killed, or lost their store, left in this folder, and close their runs."""
        for outbox in self.outbox.abandoned():
            self.recovered += len(outbox)
            self._send(outbox)
            with explained(self.store.uri, "write to"):
                for run in self.store.runs(self.experiment_id, tags={OUTBOX_TAG: outbox.name}):
                    if run.info.status == "RUNNING":
                        self.store.client.set_terminated(run.info.run_id, "KILLED")
            outbox.close()

    def close(self) -> None:
        """Whatever cannot be finished now is left for `recover`."""
        try:
            self._send(self.outbox)
            with explained(self.store.uri, "write to"):
                self.store.client.set_terminated(self.run_id, self.status)
        except StoreError:
            self.outbox.close(keep=True)
        else:
            self.outbox.close()

    def _send(self, outbox: Outbox) -> None:
        for result in outbox:
            run_id = store_run(self.store, self.experiment_id, self.run, result)
            self.stored[result.tags["dvfi.key"]] = run_id, "FAILED" if result.failure else "FINISHED"
            outbox.remove(result)


@contextmanager
def parent_run(store: Store, role: str, name: str, files: dict[str, bytes]) -> Iterator[Parent]:
    """A new run, or the one that `mlflow run` made. Writing `files` at once shows that artifacts can be stored."""
    experiment_id = store.experiment_id()
    outbox = _open_outbox(store, experiment_id)
    tags = {ROLE_TAG: role, OUTBOX_TAG: outbox.name}
    with explained(store.uri, "write to"):
        if run_id := os.environ.get("MLFLOW_RUN_ID"):
            run = store.client.get_run(run_id)
            log_result(store.client, run, Result(name, tags=tags))
        else:
            run = store.client.create_run(experiment_id, tags=resolve_tags(tags), run_name=name)
    parent = Parent(store, experiment_id, run, outbox)
    try:
        with explained(store.uri, "write artifacts to"):
            log_files(store.client, parent.run_id, files)
        parent.recover()
        yield parent
    except BaseException as error:
        parent.status = "KILLED" if isinstance(error, KeyboardInterrupt) else "FAILED"
        raise
    finally:
        parent.close()


def _open_outbox(store: Store, experiment_id: str) -> Outbox:
    destination = hashlib.sha256(f"{store.address} {experiment_id}".encode()).hexdigest()[:16]
    try:
        return Outbox(OUTBOXES / destination)
    except OSError:
        raise InputError(f"Cannot write {OUTBOXES} here. Run dvfi in a folder that you can write to.") from None
