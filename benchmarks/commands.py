"""Time a whole command, and watch the memory of all its processes."""

import compileall
import os
import resource
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[1]
DVFI = str(Path(sys.executable).with_name("dvfi"))


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_gb: float


def cost(command: list[str], folder: Path) -> Cost:
    """One run in `folder`, which also holds its MLflow store. Memory is that of the process and its children."""
    compileall.compile_dir(ROOT / "dvfi", quiet=1)  # as an install does, but an editable one does not
    environment = {name: value for name, value in os.environ.items() if not name.startswith("MLFLOW_")}
    environment["PYTHONPATH"] = str(ROOT)
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
        time.sleep(max(0.005, (time.perf_counter() - start) / 200))
    seconds, (_, status, usage) = time.perf_counter() - start, ended
    if status:
        raise SystemExit(f"Failed: {' '.join(command)}")
    # The kernel's own peak misses nothing between samples, but a child starts with its parent's.
    inherited = usage.ru_maxrss <= resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    own_peak = 0 if inherited else usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(seconds, usage.ru_utime + usage.ru_stime, max(peak, own_peak) / 2**30)
