"""`dvfi ui`."""

from argparse import Namespace

from dvfi.tracking.server import serving
from dvfi.tracking.store import open_store, runs_link


def main(arguments: Namespace) -> int:
    store = open_store(create=False)
    experiment_id = store.experiment_id()
    if store.is_server:
        print(runs_link(store.uri, experiment_id))
        return 0
    with serving(store, arguments.port) as (address, server):
        print(f"{runs_link(address, experiment_id)}\nPress Ctrl-C to stop.", flush=True)
        try:
            return server.wait()
        except KeyboardInterrupt:
            return 0
