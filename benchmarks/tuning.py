"""The test F1 that dvfi's search reaches beside `RandomizedSearchCV`, over the same spaces, on ten datasets.

Each search gets a small sample of the training rows, where settings matter most, and is scored on all the test rows,
so that the comparison is not lost in noise. `benchmarks.study` times the searches.
"""

from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path

import pandas as pd
from joblib import Memory, Parallel, delayed

from benchmarks import stock, tables
from benchmarks.harness import machine, markdown
from dvfi.data.catalog import read_catalog
from dvfi.data.partition import stratified_sample
from dvfi.job.quiet import quietly
from dvfi.job.settings import Settings
from dvfi.study.compose import compose_sweep
from dvfi.training.search import search

DATASETS = 10
TRAINING_ROWS = 500
FEWEST_TEST_ROWS = 1000
MOST_FEATURES = 40


def chosen(catalog: Path) -> list[tables.Table]:
    """The catalogue's first tables that are large enough to test on, and narrow enough for the peer to finish."""
    found = []
    for name in read_catalog(catalog):
        table = tables.table(name, catalog)
        if len(table.y_test) >= FEWEST_TEST_ROWS and table.X_test.shape[1] <= MOST_FEATURES:
            rows = stratified_sample(table.y_train, TRAINING_ROWS, 0)
            found.append(replace(table, X_train=table.X_train[rows], y_train=table.y_train[rows]))
        if len(found) == DATASETS:
            break
    return found


def stock_f1(settings: Settings, table: tables.Table) -> float:
    with quietly():
        return stock.tune(settings, table).f1


def dvfi_f1(settings: Settings, table: tables.Table) -> float:
    model, X, y = settings.model, table.X_train, table.y_train
    with quietly():
        winner = search(model, settings.scaler.choices, X, y, None, tuning=settings.tuning, seed=settings.seed)
        return stock.weighted_f1(model.pipeline(winner.scaler, winner.hyperparameters, settings.seed).fit(X, y), table)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--catalog", type=Path, required=True)
    parser.add_argument("--cache", type=Path, help="keep the peer's scores here")
    parser.add_argument("--jobs", type=int, default=-1)
    arguments = parser.parse_args()

    cases = [(settings, table) for table in chosen(arguments.catalog) for settings in compose_sweep().runs]
    scores = pd.DataFrame({"Dataset": table.name, "Model": settings.model.name} for settings, table in cases)
    for name, f1 in {"RandomizedSearchCV": Memory(arguments.cache, verbose=0).cache(stock_f1), "dvfi": dvfi_f1}.items():
        scores[name] = Parallel(arguments.jobs)(delayed(f1)(*case) for case in cases)
    scores["Difference"] = scores["dvfi"] - scores["RandomizedSearchCV"]
    by_dataset, by_model = (scores.groupby(key, sort=False).mean(numeric_only=True) for key in ("Dataset", "Model"))
    by_model.loc["all"] = by_model.mean()
    for table in (by_dataset, by_model):
        print(markdown(table.round(2).astype(str).reset_index().to_dict("records")), end="\n\n")
    print(f"Standard error of the mean difference: {by_dataset['Difference'].sem():.2f}.", machine("scikit-learn"))


if __name__ == "__main__":
    main()
