"""Find the tracking store, and make sure that it answers before any work depends on it."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import cast
from urllib.parse import unquote

import requests
import sqlalchemy
from filelock import FileLock
from mlflow import MlflowClient, get_tracking_uri
from mlflow.entities import Experiment, Run, ViewType
from mlflow.exceptions import MlflowException
from mlflow.utils.file_utils import local_file_uri_to_path
from mlflow.utils.uri import is_local_uri
lazy from mlflow.store.db.utils import _initialize_tables

from dvfi.errors import InputError
from dvfi.text import one_line

ANSWER_SECONDS = 5
PAGE = 1000  # the most that every MLflow server allows

_DATABASES = ("postgresql", "mysql", "mssql")
_CREDENTIALS = re.compile(r"(?<=://)\S*@")


class StoreError(InputError):
    """The store did not do what was asked. The message holds no credentials."""


@dataclass(frozen=True)
class Store:
    uri: str = field(repr=False)
    client: MlflowClient = field(repr=False)

    @property
    def address(self) -> str:
        return public_address(self.uri)

    @property
    def is_server(self) -> bool:
        return self.uri.startswith(("http://", "https://"))

    def experiment_id(self) -> str:
        """The experiment that `mlflow run` or the environment chose, else `dvfi`. It is made if it is new."""
        with explained(self.uri, "write to"):
            if run_id := os.environ.get("MLFLOW_RUN_ID"):
                return str(self.client.get_run(run_id).info.experiment_id)
            name = os.environ.get("MLFLOW_EXPERIMENT_NAME")
            if not name and (chosen := os.environ.get("MLFLOW_EXPERIMENT_ID")):
                experiment = self.client.get_experiment(chosen)
            else:
                experiment = self._named(name or "dvfi")
        if experiment.lifecycle_stage != "active":
            raise InputError(
                f'The experiment "{experiment.name}" is deleted. '
                "Restore it with `mlflow experiments restore`, or name another in MLFLOW_EXPERIMENT_NAME."
            )
        return str(experiment.experiment_id)

    def experiments(self, view: int = ViewType.ACTIVE_ONLY) -> Iterator[Experiment]:
        token = None
        while True:
            page = self.client.search_experiments(view, max_results=PAGE, page_token=token)
            yield from page
            if not (token := page.token):
                return

    def runs(
        self, experiment_id: str, *, tags: dict[str, str] | None = None, view: int = ViewType.ACTIVE_ONLY
    ) -> Iterator[Run]:
        """Every run with these tags, which must be dvfi's own words: they go into a filter unescaped."""
        query = " and ".join(f"tags.`{key}` = '{value}'" for key, value in (tags or {}).items())
        token = None
        while True:
            # Oldest first, so that a run which starts meanwhile cannot shift the pages.
            page = self.client.search_runs([experiment_id], query, view, PAGE, ["attributes.start_time ASC"], token)
            yield from page
            if not (token := page.token):
                return

    def local_folder(self, run: Run) -> Path | None:
        """The run's artifacts, if they are plain files on this machine."""
        uri = run.info.artifact_uri
        return Path(local_file_uri_to_path(uri)) if is_local_uri(uri, is_tracking_or_registry_uri=False) else None

    def _named(self, name: str) -> Experiment:
        if experiment := self.client.get_experiment_by_name(name):
            return experiment
        try:
            # The tag makes MLflow's UI open the experiment on its runs, not on its traces.
            self.client.create_experiment(name, tags={"mlflow.experimentKind": "custom_model_development"})
        except MlflowException as error:
            if error.error_code != "RESOURCE_ALREADY_EXISTS":  # another command made it first
                raise
        return cast(Experiment, self.client.get_experiment_by_name(name))


def open_store(*, create: bool = True) -> Store:
    """MLflow's usual store: `MLFLOW_TRACKING_URI`, else `mlflow.db` in the working folder."""
    uri = get_tracking_uri()
    with explained(uri, "open"):
        if not uri.startswith("sqlite"):
            _knock(uri)
            return Store(uri, MlflowClient(uri))
        url = sqlalchemy.make_url(uri)
        database = Path(unquote(url.database or ""))
        if not (create or database.exists()):
            raise StoreError(f"There is no store at {database}. Run `dvfi run` here, or set MLFLOW_TRACKING_URI.")
        if database.exists() and not os.access(database.parent, os.W_OK):
            return Store(uri, MlflowClient(uri))
        with FileLock(f"{database}.lock"):  # two processes that create the tables at once would both crash
            if not (database.exists() or url.query):  # with options, the name need not be a path
                _create_database(database)
            return Store(uri, MlflowClient(uri))


def public_address(uri: str) -> str:
    """The address without a user, a password or a query, any of which can be a secret."""
    return _CREDENTIALS.sub("", uri).partition("?")[0]


def runs_link(server: str, experiment_id: str) -> str:
    return f"{public_address(server).rstrip('/')}/#/experiments/{experiment_id}/runs?workflowType=machine_learning"


@contextmanager
def explained(uri: str, action: str) -> Iterator[None]:
    """Turn whatever a store raises into one line. Each backend and artifact repository has errors of its own."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise StoreError(
            f"Cannot {action} the tracking store at {public_address(uri)}: {_cause(error, uri)}. "
            "Check that it is running and writable, or set MLFLOW_TRACKING_URI."
        ) from None


def _create_database(database: Path) -> None:
    """Built aside and then moved into place: MLflow can never open a database whose creation was cut short."""
    partial = Path(f"{database}.partial")
    partial.unlink(missing_ok=True)
    url = sqlalchemy.URL.create("sqlite", database=str(partial))
    _initialize_tables(sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool))
    partial.replace(database)


def _knock(uri: str) -> None:
    """MLflow retries for minutes before it says that nobody answers."""
    if uri.startswith(("http://", "https://")):
        # Any answer will do, and nothing of it is used: MLflow's own client checks certificates and credentials.
        try:
            requests.head(f"{public_address(uri).rstrip('/')}/health", timeout=ANSWER_SECONDS)
        except requests.exceptions.SSLError:
            return
    elif uri.startswith(_DATABASES):
        timeout = "timeout" if uri.startswith("mssql") or "pg8000" in uri else "connect_timeout"
        engine = sqlalchemy.create_engine(uri, connect_args={timeout: ANSWER_SECONDS}, poolclass=sqlalchemy.NullPool)
        engine.connect().close()


def _cause(error: BaseException, uri: str) -> str:
    """The first line of the innermost error, less anything secret in the address."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    line = _CREDENTIALS.sub("", (str(error) or type(error).__name__).splitlines()[0])
    login, query = "".join(_CREDENTIALS.findall(uri)).rstrip("@"), uri.partition("?")[2]
    for secret in (*login.split(":", 1), *(pair.partition("=")[2] for pair in query.split("&"))):
        for spelling in {secret, unquote(secret)} - {""}:
            line = re.sub(rf"(?<!\w){re.escape(spelling)}(?!\w)", "***", line)
    return one_line(line, 200).rstrip(". ")
