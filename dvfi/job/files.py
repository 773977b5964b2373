"""A run's findings as its metrics and files, and back."""

import io
import json
from collections.abc import Callable
from dataclasses import fields

import pandas as pd

from dvfi.analysis.findings import MEASURES, Findings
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


def metrics(findings: Findings) -> dict[str, float]:
    """The headline numbers. Those of single features stay in the files, where they bury nothing."""
    return {
        **findings.scores,
        **{f"majority_{name}": value for name, value in findings.majority.items()},
        **{f"{name}_seconds": value for name, value in findings.seconds.items()},
        **{f"rule_{rule}_{name}": value for rule, outcome in findings.rules.items() for name, value in outcome.items()},
    }


def files(findings: Findings, survey: Survey) -> dict[str, bytes]:
    features = findings.features
    tables = {measure: importance_table(features, measure) for measure in MEASURES}
    sheets = {
        "valuation.csv": features[["feature", *survey.valuation.columns]],
        **{f"importance/{measure}.csv": table for measure, table in tables.items()},
        "trials.csv": findings.trials,
        LADDER: survey.ladder,
    }
    return {
        FEATURES: features.to_parquet(index=False),
        FINDINGS: _findings_json(findings),
        UI_TABLE: _ui_table(features, tables),
        **{name: csv_bytes(sheet) for name, sheet in sheets.items() if not sheet.empty},
        **run_files(findings),
    }


def importance_table(features: pd.DataFrame, measure: str) -> pd.DataFrame:
    """One measure, most important first. Gain and cover are means per split, so their shares use the totals."""
    positive = features.get(f"total_{measure}", features[measure]).clip(lower=0)
    table = pd.DataFrame(
        {
            "feature": features["feature"],
            "column": features["column"],
            "importance": features[measure],
            "share": positive / positive.sum(),
            "rank": features[measure].rank(ascending=False, method="min").astype("Int64"),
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


def _ui_table(features: pd.DataFrame, tables: dict[str, pd.DataFrame]) -> bytes:
    """The layout of `mlflow.log_table`, which MLflow's UI can set side by side for several runs."""
    shares = {f"{measure}_share": table["share"] for measure, table in tables.items()}
    table = features[["feature", "kind", "variability", "cov"]].assign(**shares)
    table = table.sort_values("shap_share", ascending=False).head(_UI_TABLE_ROWS).round(4)
    return to_json(table.to_dict("split", index=False)).encode()
