import pytest
from alembic.operations import Operations

from dvfi.errors import InputError
from dvfi.tracking.parent import parent_run
from dvfi.tracking.store import StoreError, open_store, public_address
from tests.commands import free_port


@pytest.mark.parametrize(
    ("uri", "public"),
    [
        ("postgresql://ann:p@ss/w0rd@db:5432/runs?sslpassword=x", "postgresql://db:5432/runs"),
        ("https://token@tracking/path", "https://tracking/path"),
        ("sqlite:////data/mlflow.db", "sqlite:////data/mlflow.db"),
    ],
)
def test_an_address_is_shown_without_its_credentials(uri, public):
    assert public_address(uri) == public


@pytest.mark.parametrize("scheme", ["http", "postgresql+psycopg2"])
def test_an_unreachable_store_is_reported_without_its_password(monkeypatch, scheme):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"{scheme}://ann:hunter2@127.0.0.1:{free_port()}/runs")
    with pytest.raises(StoreError, match=r"Cannot open the tracking store at \S+://127.0.0.1") as refusal:
        open_store()
    assert "hunter2" not in str(refusal.value)


def test_a_read_only_store_is_reported_before_any_work(tracking_uri, tmp_path, monkeypatch):
    open_store().experiment_id()
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///file:{tmp_path}/mlflow.db?mode=ro&uri=true")
    with pytest.raises(StoreError, match="readonly"), parent_run(open_store(), "study", "s", {}):
        pytest.fail("The study began.")


def test_a_store_whose_creation_was_interrupted_opens_next_time(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path}/mlflow.db")
    add_column = Operations.add_column

    def interrupted(*arguments, **options):
        add_column(*arguments, **options)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Operations, "add_column", interrupted)
        open_store()
    assert open_store().experiment_id() == "1"


def test_reading_makes_no_store(tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path}/mlflow.db")
    with pytest.raises(StoreError, match="no store"):
        open_store(create=False)
    assert not list(tmp_path.iterdir())


def test_a_deleted_experiment_is_named(store):
    store.client.delete_experiment(store.experiment_id())
    with pytest.raises(InputError, match='"dvfi" is deleted'):
        store.experiment_id()
