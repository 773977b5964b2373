"""Score and explain a fitted classifier, whoever trained it, and test the rules by retraining."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from dvfi.analysis.findings import MEASURES, Findings
from dvfi.data.partition import stratified_sample
from dvfi.data.split import Split
from dvfi.data.table import Rows
from dvfi.importance.classifier import as_classifier
from dvfi.importance.permutation import permutation_importance
from dvfi.importance.rows import column_names
from dvfi.importance.shapley import attribute
from dvfi.importance.trees import tree_measures
from dvfi.job.reference import changes, widen
from dvfi.job.settings import Samples
from dvfi.job.survey import Survey
from dvfi.training.scores import Scores, confusion, majority_guess, score, skill

type Announce = Callable[[str], None]


@dataclass(frozen=True, eq=False)
class Subject:
    """A fitted classifier, and a split's rows in the form that it takes. Its classes are the split's first ones."""

    name: str
    model: Any
    features: pd.Index  # the feature that each column of X is
    X_train: pd.DataFrame | np.ndarray
    X_test: pd.DataFrame | np.ndarray
    y_test: np.ndarray  # as the model spells them
    retrain: Callable[[frozenset[str]], Scores] | None  # test scores, trained without some features


def examine(
    subject: Subject,
    split: Split,
    survey: Survey,
    *,
    dataset: str,
    samples: Samples,
    seed: int,
    threads: int = 1,
    announce: Announce = lambda stage: None,
) -> Findings:
    announce("scoring")
    n_classes, classifier = len(split.classes), as_classifier(subject.model)
    probabilities = classifier.probabilities(subject.X_test)
    probabilities = widen(probabilities, np.arange(probabilities.shape[1]), n_classes)

    announce("permutation importance")
    shuffled = stratified_sample(split.y_test, samples.permutation_rows, seed)
    permutation, permutation_method = _permutation(subject, shuffled, samples, seed, threads)

    announce("SHAP")
    started = time.perf_counter()
    explained = stratified_sample(split.y_test, samples.shap_rows, seed)
    shap, shap_method = _shap(subject, explained, samples, seed, threads)
    shap_seconds = time.perf_counter() - started

    announce("retraining")
    rules = {rule: {"share_dropped": survey.share_dropped(rule)} for rule in survey.rules}
    if subject.retrain:
        for rule, outcome in rules.items():
            outcome |= changes(subject.retrain(frozenset()), subject.retrain(survey.dropped(rule)))

    own = tree_measures(classifier.model, column_names(subject.X_test)).set_axis(subject.features)
    return Findings(
        dataset=dataset,
        model=subject.name,
        seed=seed,
        features=_feature_table(subject.name, pd.concat([permutation, shap, own], axis=1), survey),
        scores=score(split.y_test, probabilities) | {"skill": skill(split.y_test, probabilities)},
        majority=score(split.y_test, majority_guess(split.y_train, len(split.y_test), n_classes)),
        seconds={"shap": shap_seconds},
        rules=rules,
        rule=survey.rules[-1],
        classes=pd.DataFrame(
            {
                "label": split.classes,
                "train": np.bincount(split.y_train, minlength=n_classes),
                "test": np.bincount(split.y_test, minlength=n_classes),
            }
        ),
        confusion=confusion(split.y_test, probabilities.argmax(axis=1), n_classes).tolist(),
        steps=list(split.steps),
        methods={
            "permutation": permutation_method,
            "shap": shap_method,
            "reference": f"The reference models trained on {survey.reference_rows:,} of {len(split.y_train):,} rows.",
        },
    )


def _permutation(subject: Subject, rows: Rows, samples: Samples, seed: int, threads: int) -> tuple[pd.DataFrame, str]:
    X, y, repeats = subject.X_test.take(rows, axis=0), subject.y_test[rows], samples.permutation_repeats
    table = permutation_importance(subject.model, X, y, n_repeats=repeats, n_jobs=threads, random_state=seed)
    table = table.add_prefix("permutation_").rename(columns={"permutation_importance": "permutation"})
    method = f"The fall in weighted F1 over {repeats} shuffles of {len(rows):,} of {len(subject.y_test):,} test rows."
    return table.set_axis(subject.features), method


def _shap(subject: Subject, rows: Rows, samples: Samples, seed: int, threads: int) -> tuple[pd.DataFrame, str]:
    background = np.random.default_rng(seed).permutation(len(subject.X_train))[: samples.background_rows]
    attribution = attribute(
        subject.model,
        subject.X_test.take(rows, axis=0),
        background=subject.X_train.take(background, axis=0),
        n_permutations=samples.shap_permutations,
        n_jobs=threads,
        random_state=seed,
    )
    by_row = pd.DataFrame(np.abs(attribution.values).mean(axis=2, dtype=np.float64), columns=subject.features)
    sample = f"{len(rows):,} of {len(subject.y_test):,} test rows"
    if not attribution.exact:
        sample += f", against {attribution.background_rows} training rows"
    table = pd.DataFrame({"shap": by_row.mean(), "shap_std_error": by_row.sem()})
    table = table.assign(shap_method=attribution.method, shap_units=attribution.units, shap_rows=len(rows))
    return table, f"{attribution.method[0].upper()}{attribution.method[1:]}, in {attribution.units}, on {sample}."


def _feature_table(model: str, own: pd.DataFrame, survey: Survey) -> pd.DataFrame:
    """The valuation beside all six measures. A reference model supplies those that the run's own model lacks."""
    table = survey.valuation
    for source, measures in {model: own, **survey.references}.items():
        new = measures.columns.difference(table.columns, sort=False)
        sources = {f"{measure}_source": source for measure in MEASURES if measure in new}
        table = table.join(measures[new]).assign(**sources)
    return table.rename_axis("feature").reset_index()
