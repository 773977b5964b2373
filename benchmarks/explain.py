"""SHAP and permutation importance beside shap, XGBoost and scikit-learn, with equal threads.

    python -m benchmarks.explain [--catalog catalog.csv] [--table NAME]... [--work NAME]... [--threads N]

The peers are slow, so both sides get the same first rows of the test split and the same number of repeats, and each
line says how many. `--effort` multiplies them. Small counts favour the peer: dvfi prepares each model once a call.
The default is one thread, because shap's explainers use no more.
"""

import argparse
import inspect
import os
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import shap
import xgboost
from sklearn import inspection
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

import dvfi
from benchmarks import tables
from benchmarks.harness import Measurement, machine, markdown, measure

type Line = dict[str, Any]
ADDITIVE = ("mlp", "lr", "nb")
REPEATS = 10

FIRST_CALLS = """
import time, numpy as np
from sklearn import ensemble, linear_model, naive_bayes
from dvfi.importance.permutation import permutation_importance
from dvfi.importance.shapley import attribute
X, y = np.random.default_rng(0).normal(size=(20, 3)), np.arange(20) % 2
kinds = ensemble.RandomForestClassifier(2), linear_model.LogisticRegression(), naive_bayes.GaussianNB()
models = [model.fit(X, y) for model in kinds]
start = time.process_time()
for model in models:
    attribute(model, X), permutation_importance(model, X, y)
print(time.process_time() - start)
"""


@dataclass
class Bench:
    table: tables.Table
    threads: int
    effort: float
    cpu: bool
    fitted: dict[str, Any] = field(default_factory=dict)

    def model(self, name: str) -> Any:
        if name not in self.fitted:
            self.fitted[name] = _unfitted(name, self.threads).fit(self.table.X_train, self.table.y_train)
        return self.fitted[name]

    def rows(self, count: int) -> np.ndarray:
        return self.table.X_test[: max(2, int(count * self.effort))]

    @property
    def background(self) -> np.ndarray:
        return np.random.default_rng(0).permutation(self.table.X_train)[:100]

    def seconds(self, measurement: Measurement[Any]) -> float:
        return measurement.cpu_seconds if self.cpu else measurement.seconds

    def race(self, X: np.ndarray, ours: Callable[..., Any], peer: Callable[..., Any]) -> tuple[Line, Any, Any]:
        """Both sides first take two rows, which compiles them."""
        ours(X[:2]), peer(X[:2])
        mine, theirs = (measure(partial(side, X), at_least=0.5) for side in (ours, peer))
        line = {
            "Rows": len(X),
            "dvfi, s": self.seconds(mine),
            "Peer, s": self.seconds(theirs),
            "Ratio": self.seconds(theirs) / self.seconds(mine),
            "dvfi, MB": round(mine.peak_mb),
            "Peer, MB": round(theirs.peak_mb),
        }
        return line, mine.result, theirs.result

    def shap_values(self, name: str, X: np.ndarray, **options: Any) -> np.ndarray:
        options = {"background": self.background if name in ADDITIVE else None, "random_state": 0} | options
        return dvfi.shap_values(self.model(name), X, n_jobs=self.threads, **options).values

    def permutation(self, name: str, X: np.ndarray, repeats: int = REPEATS) -> np.ndarray:
        y, options = np.resize(self.table.y_test, len(X)), {"n_jobs": self.threads, "random_state": 0}
        return dvfi.permutation_importance(self.model(name), X, y, n_repeats=repeats, **options)["importance"].values


def forest(bench: Bench) -> Iterator[Line]:
    """Beside shap's fastest algorithm. The error is the largest difference between the two."""
    model = bench.model("rf")
    quadrature = "enable_experimental" in inspect.signature(shap.TreeExplainer.__init__).parameters
    options = {"enable_experimental": True} if quadrature else {}

    def peer(X: np.ndarray) -> np.ndarray:
        return shap.TreeExplainer(model, **options).shap_values(X, check_additivity=False)

    X = bench.rows(int(4e8 / sum(tree.tree_.node_count for tree in model.estimators_)))
    line, ours, theirs = bench.race(X, partial(bench.shap_values, "rf"), peer)
    work = {"Work": "Forest SHAP", "Peer": "shap, experimental" if quadrature else "shap, default"}
    yield work | line | {"Error": float(np.abs(ours - theirs).max())}


def sampled(bench: Bench) -> Iterator[Line]:
    """The errors are root mean squares against 64 or more orders for each background row, relative to its size."""
    for name in ADDITIVE:
        X = bench.rows(min(40, 5000 // bench.table.X_test.shape[1]))
        evaluations = max(500, 2 * X.shape[1] + 1)  # shap's default, or else the fewest that it takes

        def peer(X: np.ndarray, name: str = name, evaluations: int = evaluations) -> np.ndarray:
            explainer = shap.PermutationExplainer(bench.model(name).predict_proba, bench.background, seed=0)
            return explainer(X, max_evals=evaluations, silent=True).values

        line, ours, theirs = bench.race(X, partial(bench.shap_values, name), peer)
        orders = 64 * max(1, 100 // X.shape[1])
        reference = bench.shap_values(name, X[:20], n_permutations=orders, random_state=1)
        mine, others = (np.linalg.norm(side[:20] - reference) / np.linalg.norm(reference) for side in (ours, theirs))
        work = {"Work": f"SHAP, {name}", "Peer": "shap, permutation"}
        yield work | line | {"Error": float(mine), "Peer's error": float(others)}


def permutation(bench: Bench) -> Iterator[Line]:
    """Both sides make the same shuffles. The error is the largest difference between their importances."""
    for name in ("rf", "xgb", *ADDITIVE):
        X = bench.rows(2000)
        # The peer predicts once for each column and repeat. The targets are set on the paper's table, which gets most.
        calls = (700 if name == "rf" else 1800) if bench.table.name.startswith("hospital") else 600
        repeats = int(np.clip(calls * bench.effort // X.shape[1], 1, REPEATS))

        def peer(X: np.ndarray, name: str = name, repeats: int = repeats) -> np.ndarray:
            if len(X) == 2:  # It has nothing to compile.
                return np.empty(0)
            options = {"scoring": "f1_weighted", "n_repeats": repeats, "random_state": 0}
            y = bench.table.y_test[: len(X)]
            return inspection.permutation_importance(bench.model(name), X, y, **options).importances_mean

        line, ours, theirs = bench.race(X, partial(bench.permutation, name, repeats=repeats), peer)
        work = {"Work": f"Permutation, {name}, {repeats} repeats", "Peer": "scikit-learn"}
        yield work | line | {"Error": float(np.abs(ours - theirs).max())}


def boosted(bench: Bench) -> Iterator[Line]:
    booster = bench.model("xgb").get_booster()

    def peer(X: np.ndarray) -> np.ndarray:
        return booster.predict(xgboost.DMatrix(X), pred_contribs=True, strict_shape=True)

    line, ours, theirs = bench.race(bench.rows(2000), partial(bench.shap_values, "xgb"), peer)
    error = np.abs(ours[..., -1] - theirs[:, -1, :-1]).max()
    yield {"Work": "XGBoost SHAP", "Peer": "pred_contribs"} | line | {"Error": float(error)}


def growth(bench: Bench) -> Iterator[Line]:
    """dvfi alone, on some rows and on ten times as many."""
    for kind, name, count in (
        ("SHAP", "rf", 256),
        ("SHAP", "mlp", 40),
        ("Permutation", "rf", 300),
        ("Permutation", "xgb", 500),
        ("Permutation", "mlp", 1000),
    ):
        call = partial(bench.shap_values if kind == "SHAP" else bench.permutation, name)
        X = np.resize(bench.table.X_test, (10 * int(count * bench.effort), bench.table.X_test.shape[1]))
        call(X[:2])
        few, many = (measure(partial(call, rows), at_least=0.3) for rows in (X[: len(X) // 10], X))
        yield {
            "Work": f"{kind}, {name}",
            "Rows": len(X) // 10,
            "Seconds": bench.seconds(few),
            "Seconds, ten times the rows": bench.seconds(many),
            "Ratio": bench.seconds(many) / bench.seconds(few),
            "MB": round(few.peak_mb),
            "MB, ten times the rows": round(many.peak_mb),
        }


def compile_time() -> Iterator[Line]:
    """The first calls of every kernel in a fresh process, with an empty cache and then with a full one."""
    with tempfile.TemporaryDirectory() as cache:
        for state in ("empty", "full"):
            environment = os.environ | {"NUMBA_CACHE_DIR": cache}
            seconds = subprocess.check_output([sys.executable, "-c", FIRST_CALLS], env=environment)
            yield {"Cache": state, "First calls of all kernels, CPU s": float(seconds)}


def _unfitted(name: str, threads: int) -> Any:
    if name == "rf":
        return RandomForestClassifier(200, n_jobs=threads, random_state=0)
    if name == "xgb":
        return xgboost.XGBClassifier(n_estimators=100, max_depth=6, learning_rate=0.1, n_jobs=threads, random_state=0)
    model = {"mlp": MLPClassifier(max_iter=30, random_state=0), "lr": LogisticRegression(), "nb": GaussianNB()}[name]
    return make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), model)


RACES = {"forest": forest, "sampled": sampled, "permutation": permutation, "xgboost": boosted}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--catalog", type=Path)
    parser.add_argument("--table", action="append", help="hospital, small, wide, tall, or a name in the catalogue")
    parser.add_argument("--work", action="append", choices=[*RACES, "growth", "compile"])
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--effort", type=float, default=1.0)
    parser.add_argument("--cpu", action="store_true", help="compare CPU time, on a busy machine")
    options = parser.parse_args()
    works = options.work or [*RACES, "growth", "compile"]
    print(machine("numba", "scikit-learn", "xgboost", "shap"), f"Threads on each side: {options.threads}.")
    with threadpool_limits(options.threads), warnings.catch_warnings(action="ignore"):
        for index, name in enumerate(options.table or tables.names(options.catalog)):
            bench = Bench(tables.table(name, options.catalog), options.threads, options.effort, options.cpu)
            if lines := [line for work in works if work in RACES for line in RACES[work](bench)]:
                print(f"\n### {bench.table}\n\n{markdown(lines)}", flush=True)
            if "growth" in works and index == 0:
                print(f"\n### Ten times the rows of {bench.table.name}\n\n{markdown(growth(bench))}", flush=True)
    if "compile" in works:
        print(f"\n### Compiling\n\n{markdown(compile_time())}")


if __name__ == "__main__":
    main()
