"""A run's findings as its metrics and files, and back."""

import io
import json
from collections.abc import Callable
from dataclasses import fields

import pandas as pd

from dvfi.analysis.findings import MEASURES, Findings
from dvfi.analysis.relation import ranks, shares
from dvfi.job.survey import Survey
from dvfi.report.csv import csv_bytes
from dvfi.report.run import run_files
from dvfi.text import to_json

FEATURES = "features.parquet"
FINDINGS = "findings.json"
LADDER = "ladder.csv"
UI_TABLE = "importance.json"

_UI_TABLE_ROWS = 2000
_EXTRAS = {
    "gain": {"total_gain": "total"},
    "cover": {"total_cover": "total"},
    "permutation": {f"permutation_{name}": name for name in ("std_error", "log_loss", "log_loss_std_error")},
    "shap": {f"shap_{name}": name for name in ("std_error", "method", "units", "rows")},
}


def files(findings: Findings, survey: Survey) -> dict[str, bytes]:
    features = findings.features
    sheets = {
        "valuation.csv": features[["feature", *survey.valuation.columns]],
        **{f"importance/{measure}.csv": importance_table(features, measure) for measure in MEASURES},
        "trials.csv": findings.trials,
        LADDER: survey.ladder,
    }
    return {
        FEATURES: features.to_parquet(index=False),
        FINDINGS: _findings_json(findings),
        UI_TABLE: _ui_table(features),
        **{name: csv_bytes(sheet) for name, sheet in sheets.items() if not sheet.empty},
        **run_files(findings),
    }


def importance_table(features: pd.DataFrame, measure: str) -> pd.DataFrame:
    """One measure, most important first."""
    table = pd.DataFrame(
        {
            "feature": features["feature"],
            "column": features["column"],
            "importance": features[measure],
            "share": shares(features)[measure].to_numpy(),
            "rank": ranks(features)[measure].astype("Int64").array,
            "source": features[f"{measure}_source"],
            **{name: features[column] for column, name in _EXTRAS.get(measure, {}).items()},
        }
    )
    return table.sort_values("rank", kind="stable")


def read_findings(read: Callable[[str], bytes]) -> Findings:
    """The findings of a stored run, whose files `read` gives by name."""
    stored = json.loads(read(FINDINGS))
    frames = {name: pd.DataFrame(stored[name]) for name in ("classes", "trials")}
    return Findings(**stored | frames, features=pd.read_parquet(io.BytesIO(read(FEATURES))))


def _findings_json(findings: Findings) -> bytes:
    values = {field.name: getattr(findings, field.name) for field in fields(findings) if field.name != "features"}
    frames = {name: value.to_dict("list") for name, value in values.items() if isinstance(value, pd.DataFrame)}
    return to_json(values | frames).encode()


def _ui_table(features: pd.DataFrame) -> bytes:
    """The layout of `mlflow.log_table`, which MLflow's UI can set side by side for several runs."""
    table = features[["feature", "kind", "variability", "cov"]].join(
        shares(features).add_suffix("_share"), on="feature"
    )
    table = table.sort_values("shap_share", ascending=False).head(_UI_TABLE_ROWS).round(4)
    return to_json(table.to_dict("split", index=False)).encode()
