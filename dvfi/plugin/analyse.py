"""Put a user's model and rows through the same survey and examination as a run of dvfi's own."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd
import yaml
from mlflow.utils.autologging_utils import disable_autologging

from dvfi.analysis.answer import headline
from dvfi.data.fingerprint import fingerprint, schema_hash
from dvfi.data.kinds import conform
from dvfi.data.labelled import label
from dvfi.data.options import TableOptions
from dvfi.data.read import from_frame
from dvfi.data.split import Split, split_tables
from dvfi.data.table import Column, Kind
from dvfi.errors import InputError
from dvfi.importance.classifier import Classifier, as_classifier, class_codes
from dvfi.importance.pipeline import steps
from dvfi.importance.rows import as_rows
from dvfi.job import files, record
from dvfi.job.examine import Subject, examine
from dvfi.job.quiet import quietly
from dvfi.job.result import Result
from dvfi.job.settings import Samples
from dvfi.job.survey import rules_to_test, survey
from dvfi.plugin.refit import retrainer
from dvfi.study.compose import packaged
from dvfi.study.schema import checked
from dvfi.threads import thread_count

_SHORT_NAMES = {
    "XGBClassifier": "xgb",
    "RandomForestClassifier": "rf",
    "LogisticRegression": "lr",
    "MLPClassifier": "mlp",
    "GaussianNB": "nb",
    "LGBMClassifier": "lightgbm",
}


def analyse(
    model: Any,
    train: tuple[Any, Any] | None,
    test: tuple[Any, Any],
    *,
    dataset: str | None = None,
    random_state: int | None = None,
    importance: str = "default",
    kinds: Mapping[str, str] | None = None,
    dayfirst: bool | None = None,
    n_jobs: int | None = None,
) -> Result:
    """Without `train`, the test rows are valued in its place, and nothing is retrained."""
    seed, threads = int(random_state or 0), thread_count(n_jobs)
    samples = checked(Samples, packaged("importance", importance))
    (X_train, y_train), (X_test, y_test) = _aligned(train or test, test)
    with disable_autologging(), quietly():
        classifier, labels = _with_classes(as_classifier(model), X_test, np.concatenate([y_train, y_test]))
        options = TableOptions(kinds=dict(kinds or {}), dayfirst=dayfirst)
        split = _split(X_train, y_train, X_test, y_test, labels, options)
        tags = _tags(split, classifier, dataset, target=getattr(test[1], "name", None))

        rules, rows = rules_to_test("default"), samples.reference_rows
        shared = survey(split, rules, reference_rows=rows, seed=seed, threads=threads, train=train is not None)
        subject = Subject(tags["dvfi.model"], classifier, pd.Index(split.train.names), X_train, X_test, y_test, None)
        if train is None:
            methods = {"valued": "The evaluation rows: no training data was given.", "retrained": "Nothing."}
        else:
            retrain, retrained = retrainer(subject, split, shared, y_train, seed)
            subject, methods = (
                replace(subject, retrain=retrain),
                {"valued": "The training rows.", "retrained": retrained},
            )

        findings = examine(
            subject, split, shared, dataset=tags["dvfi.dataset"], samples=samples, seed=seed, threads=threads
        )
        findings = replace(findings, methods=findings.methods | methods)
        settings = {"seed": seed, "importance": asdict(samples)}
        return Result(
            name="",
            tags=tags | {"dvfi.valued": "evaluation data" if train is None else "training data"},
            params=record.flatten(settings) | record.facts(findings, split),
            metrics=headline(findings),
            files=files.files(findings, shared) | {"config.yaml": yaml.safe_dump(settings).encode()},
        )


def _aligned(*parts: tuple[Any, Any]) -> list[tuple[Any, np.ndarray]]:
    """Rows and labels that agree in number, with the columns in the training rows' order."""
    aligned: list[tuple[Any, np.ndarray]] = []
    for X, y in parts:
        rows, labels = as_rows(X), np.asarray(y, dtype=object)
        if labels.size != len(rows) or len(labels) != len(rows):
            raise InputError(f"There are {len(rows):,} rows, but y has the shape {labels.shape}. Give one label a row.")
        aligned.append((rows, labels.ravel()))
    (X_train, _), (X_test, y_test) = aligned
    named = isinstance(X_train, pd.DataFrame) and isinstance(X_test, pd.DataFrame)
    if X_train.shape[1] != X_test.shape[1] or (named and set(X_train.columns) != set(X_test.columns)):
        raise InputError("The training and test rows have different columns. Give both as the model takes them.")
    if named and not X_test.columns.equals(X_train.columns):
        aligned[1] = X_test[X_train.columns], y_test
    return aligned


def _with_classes(classifier: Classifier, X: Any, y: np.ndarray) -> tuple[Classifier, pd.Index]:
    """The model with its classes named, and all the labels: first those, then any that it never saw."""
    n_classes = classifier.probabilities(X[:1]).shape[1]
    codes = class_codes(classifier.classes, n_classes, y)
    if classifier.classes is None:
        spelling = dict(zip(codes, y, strict=True))
        classifier = as_classifier(classifier, [spelling.get(code, code) for code in range(n_classes)])
    return classifier, pd.Index(classifier.classes).astype(object).append(pd.Index(y[codes == n_classes]).unique())


def _split(X_train: Any, y_train: Any, X_test: Any, y_test: Any, labels: pd.Index, options: TableOptions) -> Split:
    """Each column is one feature, as the model has it. The reference models see no identifier."""
    labelled = label(from_frame(X_train), options)
    raw = from_frame(X_test)
    renamed = (replace(column, name=name) for column, name in zip(raw, labelled.table.names, strict=True))
    test = conform(replace(raw, columns=tuple(renamed)), labelled.readings)
    identifiers = frozenset(column.name for column in labelled.table if column.kind == Kind.IDENTIFIER)
    split = split_tables(
        labelled.table,
        test,
        labels.get_indexer(y_train),
        labels.get_indexer(y_test),
        [str(name) for name in labels],
        hidden=identifiers if len(identifiers) < len(test.names) else frozenset(),
        expand_dates=False,
    )
    return replace(split, steps=labelled.notes)


def _tags(split: Split, classifier: Classifier, dataset: str | None, target: Any) -> dict[str, str]:
    target, classes = str(target or "target"), np.array(split.classes, dtype=object)
    y_train, y_test = (Column(target, Kind.CATEGORY, codes, classes) for codes in (split.y_train, split.y_test))
    digest = fingerprint([*split.train, y_train, *split.test, y_test])
    kind = type(steps(classifier.model)[-1])
    name = kind.__module__.partition(".")[0] if kind.__name__ == "Booster" else kind.__name__
    return {
        "dvfi.dataset": str(dataset or f"table-{digest[:8]}"),
        "dvfi.model": _SHORT_NAMES.get(name, "xgb" if name == "xgboost" else name),
        "dvfi.fingerprint": digest,
        "dvfi.schema": schema_hash(split.train.names, target),
    }
