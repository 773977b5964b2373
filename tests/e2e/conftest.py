"""Real servers, on loopback."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.commands import BIN, eventually, free_port, listening, started
from tests.runs import visits

# A shell ignores Ctrl-C in what it starts in the background, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def folder(tmp_path):
    visits().to_csv(tmp_path / "visits.csv", index=False)
    return tmp_path


@pytest.fixture(scope="session")
def postgres():
    """The address of an empty PostgreSQL database."""
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    assert found[-1], "These tests need PostgreSQL's initdb."
    programs, port = Path(found[-1]).parent, free_port()
    user = "postgres" if hasattr(os, "geteuid") and os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as home:
        if user:
            shutil.chown(home, user)

        def run(program, *words):
            subprocess.run(
                [programs / program, "-D", "data", *words], cwd=home, user=user, check=True, capture_output=True
            )

        run("initdb", "--username=ann", "--auth=trust", "--encoding=UTF8", "--no-sync")
        run("pg_ctl", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k ''", "start")
        try:
            yield f"postgresql+psycopg2://ann:hunter2@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


@pytest.fixture
def mlflow_server(postgres, tmp_path_factory):
    """Starts a server on PostgreSQL with proxied artifacts, at the same address each time."""
    home, port = tmp_path_factory.mktemp("server"), free_port()
    words = ["server", "--backend-store-uri", postgres, "--host", "127.0.0.1", "--port", port, "--workers", 1]

    @contextmanager
    def serving():
        with started(home, BIN / "mlflow", *words, MLFLOW_SERVER_ENABLE_JOB_EXECUTION="false"):
            eventually(lambda: listening(port))
            yield f"http://127.0.0.1:{port}"

    return serving
