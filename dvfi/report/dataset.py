"""The page about one dataset, for a single run as for a study of several models."""

from collections.abc import Mapping, Sequence

from dvfi.analysis import answer, relation
from dvfi.analysis.findings import Findings
from dvfi.report import scatter, sections
from dvfi.report.page import render
from dvfi.report.scores import Row, by_model
from dvfi.valuation.metrics import METRICS

LABELS = {name: metric.label for name, metric in METRICS.items()} | scatter.TITLES


def dataset_page(
    first_runs: Mapping[str, Findings], rows: Sequence[Row], figures: Mapping[str, bytes], failures: Sequence[str] = ()
) -> bytes:
    """Scores are of all `rows`. The rest is of each model's first run, and mostly of the best model's."""
    models = by_model(rows)
    ranked = [first_runs[model["model"]] for model in models]
    run = ranked[0]
    return render(
        "dataset.html",
        run=run,
        runs=len(rows),
        models=models,
        failures=failures,
        figures=figures,
        labels=LABELS,
        warnings=answer.warnings(run),
        guessing=[other.model for other in ranked if not answer.beats_guessing(other.scores, other.majority)],
        top=answer.top_features(run, 6)["shap"].to_dict(),
        dropped={rule: answer.dropped_columns(run, rule) for rule in run.rules},
        rankings=sections.rankings(run.features),
        disagreements=relation.disagreements(run.features),
        correlations=relation.correlations(run.features),
        shap_by_model=sections.shap_by_model(ranked),
        confusion=sections.confusion(run),
        history=sections.history(run.trials),
        metrics=sections.METRICS_SHOWN,
        features=sections.feature_rows(run),
    )


def subject(findings: Findings) -> str:
    """What a figure calls the dataset."""
    return f"{findings.dataset} (synthetic)" if findings.synthetic else findings.dataset
