"""Run dvfi as its users do, and look at what it left in the store."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from mlflow import MlflowClient

ROOT = Path(__file__).parent.parent
BIN = Path(sys.executable).parent


def environment(**changes):
    return os.environ | {"PYTHONPATH": str(ROOT), "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"} | changes


def command(folder, *words, expect=0, **variables):
    done = subprocess.run(
        list(map(str, words)), cwd=folder, env=environment(**variables), capture_output=True, text=True, timeout=1200
    )
    assert done.returncode == expect, done.stdout[-3000:] + done.stderr[-3000:]
    return done


def dvfi(folder, *words, **options):
    return command(folder, BIN / "dvfi", *words, **options)


def dvfi_json(folder, *words, **options):
    return json.loads(dvfi(folder, *words, "--json", **options).stdout)


@contextmanager
def started(folder, *words, log=None, **variables):
    """A command in the background, which is gone afterwards with all that it started."""
    with Path(log or os.devnull).open("w") as output:
        process = subprocess.Popen(
            list(map(str, words)), cwd=folder, env=environment(**variables), stdout=output, stderr=output
        )
    try:
        yield process
    finally:
        for member in family(process):
            with suppress(psutil.NoSuchProcess):
                member.kill()
        process.wait()


def family(process):
    if process.poll() is not None:
        return []
    head = psutil.Process(process.pid)
    return [head, *head.children(recursive=True)]


def eventually(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "Waited in vain."
        time.sleep(0.05)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def sqlite(folder):
    return f"sqlite:///{folder / 'mlflow.db'}"


def all_runs(uri):
    client = MlflowClient(uri)
    return client.search_runs([experiment.experiment_id for experiment in client.search_experiments()])


def model_runs(uri, status="FINISHED"):
    return [run for run in all_runs(uri) if "dvfi.model" in run.data.tags and run.info.status == status]


def artifact(run, name):
    """The path of an artifact in a local store."""
    return Path(run.info.artifact_uri.removeprefix("file://"), name)


def tables(runs):
    """The bytes of each run's tables, by the run's name."""
    return {
        run.info.run_name: {path.name: path.read_bytes() for path in artifact(run, "").rglob("*.csv")} for run in runs
    }
