"""One run of the paper's process: split, value, tune, score, explain, retrain."""

import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

import yaml

from dvfi.analysis.answer import headline
from dvfi.analysis.findings import Findings
from dvfi.data.prepare import Dataset
from dvfi.data.split import Split, split
from dvfi.job import files, record
from dvfi.job.examine import Announce, Subject, examine
from dvfi.job.predictor import MODEL_FILE, Predictor
from dvfi.job.reference import Retrainer
from dvfi.job.result import Failure, Input, Result
from dvfi.job.settings import Settings
from dvfi.job.survey import Survey, survey
from dvfi.selection.rule import Rule
from dvfi.text import one_line, to_json
from dvfi.training.scores import score
from dvfi.training.search import Winner, search


@dataclass(frozen=True)
class Job:
    """A run that is yet to be made, less its table."""

    settings: Settings
    rules: Mapping[str, Rule]
    fingerprint: str

    @property
    def key(self) -> str:
        return record.run_key(self.fingerprint, self.settings, self.rules)

    @property
    def dataset(self) -> str:
        return self.settings.dataset.name or ""

    @property
    def name(self) -> str:
        """The model comes first, since MLflow's table of runs cuts a name short."""
        return f"{self.settings.model.name} / {one_line(self.dataset, 80)} / seed {self.settings.seed}"

    def blank(self) -> Result:
        """What is known of the run before it starts."""
        settings, plain = self.settings, asdict(self.settings)
        return Result(
            name=self.name,
            tags={
                "dvfi.dataset": self.dataset,
                "dvfi.model": settings.model.name,
                "dvfi.fingerprint": self.fingerprint,
                "dvfi.key": self.key,
            },
            params=record.flatten(plain),
            files={"config.yaml": yaml.safe_dump(plain, sort_keys=False, allow_unicode=True).encode()},
        )

    def failed(self, failure: Failure) -> Result:
        blank = self.blank()
        tags = {"dvfi.error.stage": failure.stage, "dvfi.error.kind": failure.kind}
        return replace(blank, description=record.markdown_text(str(failure)), tags=blank.tags | tags, failure=failure)


def survey_split(dataset: Dataset, job: Job, threads: int, announce: Announce) -> Survey:
    """The part of `job` that every model on its split shares."""
    announce("valuation")
    settings = job.settings
    return survey(
        split(dataset, settings.seed),
        job.rules,
        reference_rows=settings.importance.reference_rows,
        seed=settings.seed,
        keep=dataset.keep,
        ddof=settings.ddof,
        threads=threads,
    )


def run(dataset: Dataset, job: Job, shared: Survey, threads: int, announce: Announce) -> Result:
    settings, blank = job.settings, job.blank()
    announce("tuning")
    parts = split(dataset, settings.seed)
    started = time.perf_counter()
    subject, winner = tune(parts, settings, threads)
    train_seconds = time.perf_counter() - started

    findings = examine(
        subject,
        parts,
        shared,
        dataset=job.dataset,
        samples=settings.importance,
        seed=settings.seed,
        threads=threads,
        announce=announce,
    )
    findings = _with_search(findings, winner, train_seconds, dataset)

    announce("reporting")
    model = {MODEL_FILE: Predictor.of(dataset, parts, subject.model).dumps()} if settings.log_model else {}
    winning = {"winner.scaler": winner.scaler, "winner.hyperparameters": to_json(winner.hyperparameters)}
    return replace(
        blank,
        description=record.description(findings),
        tags=blank.tags | {"dvfi.schema": dataset.schema, "dvfi.synthetic": to_json(dataset.synthetic)},
        params=blank.params | winning | record.facts(findings, parts),
        metrics=headline(findings),
        files=blank.files | files.files(findings, shared) | model,
        input=_as_input(dataset, settings),
    )


def tune(parts: Split, settings: Settings, threads: int = 1) -> tuple[Subject, Winner]:
    """Search on the training rows alone, and refit the winner on all of them."""
    model, seed = settings.model, settings.seed
    X = parts.encoder.matrix(parts.train.without(parts.hidden)).to_numpy()
    winner = search(
        model,
        settings.scaler.choices,
        X,
        parts.y_train,
        parts.blocks_train,
        tuning=settings.tuning,
        seed=seed,
        threads=threads,
    )
    retrain = Retrainer(parts, partial(model.pipeline, winner.scaler, winner.hyperparameters, seed))
    pipeline = retrain.make_model().fit(X, parts.y_train)
    X_train, X_test = retrain.X_train, retrain.X_test
    retrain.known[frozenset()] = score(parts.y_test, pipeline.predict_proba(X_test.to_numpy()))
    return Subject(model.name, pipeline, X_train.columns, X_train, X_test, parts.y_test, retrain), winner


def _with_search(findings: Findings, winner: Winner, seconds: float, dataset: Dataset) -> Findings:
    rows = f"{winner.rows:,} of {findings.classes['train'].sum():,} training rows"
    return replace(
        findings,
        seconds={"train": seconds, **findings.seconds},
        trials=winner.trials,
        winner={"scaler": winner.scaler, **{name: to_json(value) for name, value in winner.hyperparameters.items()}},
        methods={"search": f"{len(winner.trials)} Optuna trials on {rows}.", **findings.methods},
        synthetic=dataset.synthetic,
    )


def _as_input(dataset: Dataset, settings: Settings) -> Input:
    path = settings.dataset.path
    kinds = {column.name: str(column.kind) for column in (*dataset.table, dataset.target)}
    return Input(
        dataset.name, dataset.fingerprint, Path(path).name if path else dataset.name, kinds, dataset.table.n_rows
    )
