"""Time a call, watch its memory, and print a Markdown table."""

import ctypes
import gc
import os
import platform
import sys
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import psutil


@dataclass(frozen=True)
class Measurement[Result]:
    result: Result
    seconds: float  # by the clock on the wall
    cpu_seconds: float  # of all this process's threads
    peak_mb: float  # resident memory, above what the process held at the start


def measure[Result](call: Callable[[], Result], *, at_least: float = 0.0) -> Measurement[Result]:
    """Repeat the call for `at_least` so many seconds, and keep the shortest times. Memory is the first call's."""
    gc.collect()
    if sys.platform == "linux":
        ctypes.CDLL(None).malloc_trim(0)  # Memory that an earlier call freed would hide this one's.
    process, done = psutil.Process(), threading.Event()
    start = peak = process.memory_info().rss

    def watch() -> None:
        nonlocal peak
        while not done.wait(0.01):
            peak = max(peak, process.memory_info().rss)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        runs = [_timed(call)]
        peak = max(peak, process.memory_info().rss)
    finally:
        done.set()
        watcher.join()
    while sum(seconds for _, seconds, _ in runs) < at_least:
        runs.append((runs[0][0], *_timed(call)[1:]))
    results, seconds, cpu_seconds = zip(*runs, strict=True)
    return Measurement(results[0], min(seconds), min(cpu_seconds), (peak - start) / 2**20)


def markdown(rows: Iterable[Mapping[str, Any]]) -> str:
    """A table with a column for each key. Floats get three significant digits."""
    rows = list(rows)
    header = list(dict.fromkeys(key for row in rows for key in row))
    lines = [header, ["---"] * len(header), *([_cell(row.get(key, "")) for key in header] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def machine(*packages: str) -> str:
    """One line on the hardware and on the versions of these packages."""
    versions = "".join(f", {name} {version(name)}" for name in packages)
    memory = psutil.virtual_memory().total / 2**30
    return (
        f"{platform.machine()}, {os.cpu_count()} cores, {memory:.0f} GB; Python {platform.python_version()}{versions}."
    )


def _timed[Result](call: Callable[[], Result]) -> tuple[Result, float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    result = call()
    return result, time.perf_counter() - wall, time.process_time() - cpu


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return str(value)
