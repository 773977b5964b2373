"""What `dvfi run` shows on standard error while it works."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from dvfi.analysis.findings import Findings
from dvfi.cli.summary import Summary
from dvfi.cli.terminal import console, names, say
from dvfi.data.prepare import Dataset
from dvfi.job.result import Result
from dvfi.text import counted, one_line

_MOST_NAMES = 300


class TerminalWatcher:
    """A bar on a terminal, and a line for each finished run, which is all that a log file gets."""

    def __init__(self, progress: Progress, summary: Summary, show_kinds: bool) -> None:
        self.progress, self.out, self.summary, self.show_kinds = progress, progress.console, summary, show_kinds
        self.bar = progress.add_task("reading", total=None)
        self.done = self.total = 0

    def prepared(self, dataset: Dataset) -> None:
        size = f"{counted(dataset.table.n_rows, 'row')}, {counted(len(dataset.table.names), 'column')}"
        target = f'{len(dataset.target.levels)} classes of "{dataset.target.name}"'
        say(self.out, f"{dataset.name}{' (synthetic)' * dataset.synthetic}: {size}, {target}", "bold")
        if self.show_kinds:
            by_kind = defaultdict(list)
            for column in dataset.table:
                by_kind[column.kind].append(column.name)
            for kind, columns in by_kind.items():
                say(self.out, f"  {kind} ({len(columns):,}): {names(columns, _MOST_NAMES)}")
            say(self.out, "  Correct a kind with --kind COL=KIND.", "dim")

    def planned(self, *, new: int, skipped: int, recovered: int) -> None:
        if recovered:
            say(self.out, f"Stored {counted(recovered, 'result')} that an earlier command could not.")
        if skipped:
            say(self.out, f"Skipping {counted(skipped, 'run')} that had already finished. --force repeats them.")
        self.total = new
        self.progress.update(self.bar, total=new, description="starting")

    def working(self, stages: dict[str, str]) -> None:
        doing = "; ".join(f"{name}: {stage}" for name, stage in stages.items())
        self.progress.update(self.bar, description=one_line(doing, 100) or "comparing")

    def finished(self, result: Result) -> None:
        self.done += 1
        self.progress.advance(self.bar)
        outcome = f"FAILED: {result.failure}" if result.failure else f"weighted F1 {result.metrics['f1_weighted']:.1%}"
        say(self.out, f"[{self.done}/{self.total}] {result.name}: {outcome}", "red" if result.failure else None)

    def found(self, findings: Findings) -> None:
        self.summary.add(findings)


@contextmanager
def watching(summary: Summary, *, show_kinds: bool) -> Iterator[TerminalWatcher]:
    out = console(stderr=True)
    columns = BarColumn(20), MofNCompleteColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=out, transient=True, disable=not out.is_terminal, redirect_stdout=False) as bar:
        yield TerminalWatcher(bar, summary, show_kinds)
