"""Synthetic runs in a real SQLite store."""

from dvfi.tracking.write import log_result


def log(store, result, experiment="dvfi", status="FINISHED"):
    known = store.client.get_experiment_by_name(experiment)
    run = store.client.create_run(known.experiment_id if known else store.client.create_experiment(experiment))
    log_result(store.client, run, result)
    if status != "RUNNING":
        store.client.set_terminated(run.info.run_id, status)
    return run.info.run_id
