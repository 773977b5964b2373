import pytest

from dvfi.tracking.store import open_store


@pytest.fixture
def store(tracking_uri):
    return open_store()
