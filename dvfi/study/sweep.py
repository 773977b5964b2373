"""A study: check every dataset, skip the runs that the store has, make the rest, and compare them all."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Protocol

from dvfi.analysis.findings import Findings
from dvfi.data.prepare import Dataset, prepare
from dvfi.data.sources import load
from dvfi.errors import InputError
from dvfi.job.result import Failure, Result
from dvfi.job.run import Job
from dvfi.job.settings import Settings
from dvfi.job.survey import rules_to_test
from dvfi.report.study import study_files
from dvfi.study.cluster import dask_executor
from dvfi.study.compose import Execution, Sweep
from dvfi.study.executor import Executor, local_executor
from dvfi.study.schedule import Batch, results
from dvfi.text import one_line, to_json
from dvfi.tracking.parent import Parent, parent_run
from dvfi.tracking.read import finished_runs, load_findings
from dvfi.tracking.store import Store, open_store


class Watcher(Protocol):
    """Whoever wants to know how a study is going."""

    def prepared(self, dataset: Dataset) -> None: ...
    def planned(self, *, new: int, skipped: int, recovered: int) -> None: ...
    def working(self, stages: dict[str, str]) -> None: ...
    def finished(self, result: Result) -> None: ...
    def found(self, findings: Findings) -> None: ...


@dataclass(frozen=True)
class Outcome:
    run_id: str
    dataset: str
    model: str
    seed: int
    status: str
    resumed: bool  # an earlier study made it


@dataclass(frozen=True)
class Study:
    run_id: str
    experiment_id: str
    store: Store
    runs: list[Outcome]
    report: Path | None  # where the store keeps its artifacts on this machine


def run_study(sweep: Sweep, watcher: Watcher, *, rule: str = "default", force: bool = False) -> Study:
    datasets = _Datasets()
    jobs = _plan(sweep.runs, rule, datasets, watcher)
    with (
        _executor(sweep.execution, len(jobs)) as executor,
        parent_run(store := open_store(), "study", _name(jobs), {"plan.json": _plan_file(jobs)}) as parent,
    ):
        earlier = {} if force else finished_runs(store, parent.experiment_id)
        new = [job for key, job in jobs.items() if key not in earlier]
        watcher.planned(new=len(new), skipped=len(jobs) - len(new), recovered=parent.recovered)

        failures: dict[str, Failure] = {}
        for result in results(_batches(new, datasets), len(new), executor, watcher.working):
            parent.add(result)
            watcher.finished(result)
            if result.failure:
                failures[result.name] = result.failure
        parent.flush(sweep.execution.store_patience)

        stored = parent.stored | {key: (run_id, "FINISHED") for key, run_id in earlier.items()}
        runs = [
            Outcome(
                stored[key][0], job.dataset, job.settings.model.name, job.settings.seed, stored[key][1], key in earlier
            )
            for key, job in jobs.items()
        ]
        _compare(parent, runs, [f"{name}: {failure}" for name, failure in failures.items()], watcher)
    folder = store.local_folder(parent.run)
    report = folder / "report.html" if folder and (folder / "report.html").exists() else None
    return Study(parent.run_id, parent.experiment_id, store, runs, report)


class _Datasets:
    """Holds one prepared dataset at a time, so that memory does not grow with a catalogue."""

    def __init__(self) -> None:
        self.held: dict[str, Dataset] = {}

    def get(self, settings: Settings) -> Dataset:
        key = _table_key(settings)
        if key not in self.held:
            self.held.clear()
            self.held[key] = prepare(load(settings.dataset), settings.dataset, settings.protocol)
        return self.held[key]


def _table_key(settings: Settings) -> str:
    return repr((settings.dataset, settings.protocol))


def _split_key(settings: Settings) -> str:
    return repr((settings.seed, settings.ddof, settings.importance.reference_rows))


def _plan(runs: Sequence[Settings], rule: str, datasets: _Datasets, watcher: Watcher) -> dict[str, Job]:
    """The distinct jobs by key, a dataset at a time. Every dataset is read, so a wrong one stops all before any run."""
    rules, by_table = rules_to_test(rule), defaultdict(list)
    jobs: dict[str, Job] = {}
    for settings in runs:
        by_table[_table_key(settings)].append(settings)
    for same_table in by_table.values():
        try:
            dataset = datasets.get(same_table[0])
        except InputError as error:
            raise InputError(f"{same_table[0].dataset.name}: {error}" if len(by_table) > 1 else str(error)) from None
        watcher.prepared(dataset)
        jobs |= {job.key: job for job in (Job(settings, rules, dataset.fingerprint) for settings in same_table)}
    return jobs


def _batches(jobs: Iterable[Job], datasets: _Datasets) -> Iterator[Batch]:
    by_split = defaultdict(list)
    for job in jobs:
        by_split[_table_key(job.settings), _split_key(job.settings)].append(job)
    for same_split in by_split.values():
        dataset = datasets.get(same_split[0].settings)
        if dataset.fingerprint != same_split[0].fingerprint:
            raise InputError(f'"{dataset.name}" changed while the study ran. Run the same command again.')
        yield Batch(dataset, same_split)


def _executor(execution: Execution, n_runs: int) -> AbstractContextManager[Executor]:
    if execution.scheduler:
        return dask_executor(execution.scheduler)
    return local_executor(execution.n_jobs, execution.timeout, n_runs)


def _name(jobs: dict[str, Job]) -> str:
    datasets = list(dict.fromkeys(job.dataset for job in jobs.values()))
    return f"study: {one_line(datasets[0], 80) if len(datasets) == 1 else f'{len(datasets)} datasets'}"


def _plan_file(jobs: dict[str, Job]) -> bytes:
    return to_json([{"name": job.name, "key": key} for key, job in jobs.items()], indent=1).encode()


def _compare(parent: Parent, runs: Sequence[Outcome], failures: Sequence[str], watcher: Watcher) -> None:
    """The study's own files come from the store, so they cover the runs of earlier invocations too."""
    finished = [run for run in runs if run.status == "FINISHED"]

    def each() -> Iterator[Findings]:
        for run in finished:
            findings = load_findings(parent.store, run.run_id)
            watcher.found(findings)
            yield findings

    files = study_files(each(), failures) if finished else {}
    files["runs.json"] = to_json([asdict(run) for run in runs], indent=1).encode()
    resumed = sum(run.resumed for run in runs)
    description = f"{len(finished)} of {len(runs)} runs finished, {resumed} of them in earlier studies."
    parent.describe(Result("study", f"{description} Start with the artifact `report.html`.", files=files))
    parent.status = "FINISHED" if len(finished) == len(runs) else "FAILED"
