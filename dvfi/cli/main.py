"""The `dvfi` command. Each subcommand's module loads only when it is asked for, which keeps `--help` instant."""

import atexit
import gc
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

from dvfi.cli.arguments import parse
from dvfi.errors import InputError
from dvfi.text import one_line

_ENVIRONMENT = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",  # or MLflow downloads one
    "MLFLOW_LOGGING_LEVEL": "CRITICAL",  # its messages can hold the store's address, and repeat ours
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    # dvfi retries whole writes itself. MLflow's own retry of a lost answer could create a run twice.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "60",
}


def main(argv: Sequence[str] | None = None) -> int:
    for name, value in _ENVIRONMENT.items():
        os.environ.setdefault(name, value)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        arguments = parse(sys.argv[1:] if argv is None else argv)
        with warnings.catch_warnings(action="ignore"):
            return int(_load(arguments.command).main(arguments))
    except InputError as error:
        print(f"dvfi: {one_line(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("dvfi: Stopped. What had finished is kept.", file=sys.stderr)
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141


def _load(command: str) -> ModuleType:
    """The libraries' half a million objects are not garbage, and searching them for some would take seconds."""
    gc.disable()
    try:
        return import_module(f"dvfi.cli.{command}")
    finally:
        gc.freeze()
        gc.enable()
        atexit.register(gc.freeze)
