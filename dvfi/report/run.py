"""The figures and the page of one run."""

from dvfi.analysis.findings import Findings
from dvfi.analysis.relation import correlations
from dvfi.report.csv import csv_bytes
from dvfi.report.dataset import dataset_page, subject
from dvfi.report.scatter import figure_files, points
from dvfi.report.scores import score_row


def run_files(findings: Findings) -> dict[str, bytes]:
    figures = figure_files(points(findings), subject(findings))
    return {
        **figures,
        "correlations.csv": csv_bytes(correlations(findings.features).reset_index(names="metric")),
        "report.html": dataset_page({findings.model: findings}, [score_row(findings)], figures),
    }
