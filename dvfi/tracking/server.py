"""MLflow's UI over a store, on loopback."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

from dvfi.errors import InputError
from dvfi.tracking.store import Store

HOST = "127.0.0.1"
USUAL_PORT = 5000


@contextmanager
def serving(store: Store, port: int | None) -> Iterator[tuple[str, subprocess.Popen[bytes]]]:
    """The server's address, once it answers, and its process."""
    port = _free(port) if port else _free(USUAL_PORT) or _free(0)
    if port is None:
        raise InputError("That port is taken or not allowed. Choose another --port, or leave it out.")
    # The address may hold a password, so it travels in the environment, which other users cannot list.
    environment = os.environ | {"MLFLOW_BACKEND_STORE_URI": store.uri, "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    command = [sys.executable, "-m", "mlflow", "server", "--host", HOST, "--port", str(port), "--workers", "1"]
    server = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        while not _answers(port):
            if server.poll() is not None:
                raise InputError("MLflow's server stopped as it started. Run `mlflow server` to see why.")
            time.sleep(0.2)
        yield f"http://{HOST}:{port}", server
    finally:
        with suppress(psutil.NoSuchProcess):
            for process in (*psutil.Process(server.pid).children(recursive=True), server):
                process.terminate()
        server.wait()


def _free(port: int) -> int | None:
    try:
        with socket.create_server((HOST, port)) as probe:
            return int(probe.getsockname()[1])
    except OSError, OverflowError:
        return None


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0
