"""The files of a threshold analysis."""

from dvfi.analysis.importance_lost import FORMS
from dvfi.analysis.thresholds import Thresholds
from dvfi.report import thresholds_text as text
from dvfi.report.csv import csv_bytes
from dvfi.report.page import render
from dvfi.report.thresholds_figures import loss_figure, own_figure, prediction_figure
from dvfi.text import to_json


def rule_json(fit: Thresholds) -> bytes:
    return f"{to_json(fit.rule.to_dict(), indent=1)}\n".encode()


def thresholds_files(fit: Thresholds) -> dict[str, bytes]:
    figures = {"prediction": prediction_figure(fit), "own_thresholds": own_figure(fit)}
    if len(fit.rules):
        figures["loss"] = loss_figure(fit)
    cuts = {
        (form, kind): text.cuts_table(fit, form, kind, shares=True)
        for form in FORMS
        for kind in fit.cuts["kind"].unique()
    }
    return {
        "rule.json": rule_json(fit),
        "report.html": render("thresholds.html", fit=fit, text=text, figures=figures, cuts=cuts),
        **{f"figures/{name}.png": image for name, image in figures.items()},
        **{f"tables/{name}.csv": csv_bytes(table) for name, table in fit.tables().items()},
    }
